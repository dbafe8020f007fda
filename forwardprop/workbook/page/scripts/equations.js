// Show the starters' plain text well. Few fonts have letters such as ⁽ˡ⁺¹⁾ and
// ⱼₖ, so ordinary ones are raised or lowered. `Backticks` mark code.

function typeset(holder) {
  const text = holder.textContent.replace(/([\u3000-\uffef])\n\s*/g, "$1"); // Chinese has no spaces
  const pieces = text.split(/([⁽⁾⁺⁻⁰¹²³ˡᴸᵀᶻⁱ]+)|([₀₁₂ᵢⱼₖₗ]+)|`(.+?)`/);
  holder.replaceChildren(...pieces.map((piece = "", i) => {
    const tag = [null, "sup", "sub", "code"][i % 4];
    return tag && piece ? element(tag, "", piece.normalize("NFKC")) : piece;
  }));
}
