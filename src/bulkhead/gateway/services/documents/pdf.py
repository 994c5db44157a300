"""A program that reads a PDF on standard input, and writes its text or exits with a cause.

A crafted PDF can take any time and memory to read, so this runs apart, and confined.
"""

import sys
from io import BytesIO

LOCKED = 3


def main() -> None:
    from pypdf import PdfReader

    reader = PdfReader(BytesIO(sys.stdin.buffer.read()))
    if reader.is_encrypted and not reader.decrypt(""):
        sys.exit(LOCKED)
    room = int(sys.argv[1])
    for number, page in enumerate(reader.pages, start=1):
        if room >= 0 and (text := page.extract_text().strip()):
            sys.stdout.buffer.write(f"[Page {number}]\n{text}\n\n".encode(errors="replace"))
            room -= len(text)


if __name__ == "__main__":
    main()
