// Show the starters' plain text well. Few fonts have letters such as ⁽ˡ⁺¹⁾ and
// ⱼₖ, so ordinary ones are raised or lowered. `Backticks` mark code.

function typeset(holder) {
  const pieces = holder.textContent.split(/([⁽⁾⁺⁻⁰¹²³ˡᴸᵀᶻⁱ]+)|([₀₁₂ᵢⱼₖₗ]+)|`(.+?)`/);
  holder.replaceChildren(...pieces.map((piece = "", i) => {
    const tag = [null, "sup", "sub", "code"][i % 4];
    return tag && piece ? element(tag, "", piece.normalize("NFKC")) : piece;
  }));
}
