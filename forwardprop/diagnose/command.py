"""The diagnose command."""


def main(argv: list[str]) -> int:
    raise NotImplementedError("diagnose is being rebuilt")
