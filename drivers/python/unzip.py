"""Print the pickles in a zip archive, each after a line with its size and its name.

Arguments: the archive, and the most bytes to unpack.
"""
import sys
import zipfile


def main(path: str, limit: int) -> None:
    with zipfile.ZipFile(path) as archive:
        members = [m for m in archive.infolist() if m.filename.endswith((".pkl", ".pickle"))]
        if sum(member.file_size for member in members) > limit:
            raise ValueError(f"its pickles are over {limit >> 20} MB")
        for member in members:
            data = archive.read(member)
            heading = f"{len(data)} {' '.join(member.filename.splitlines())}\n"
            sys.stdout.buffer.write(heading.encode(errors="replace"))
            sys.stdout.buffer.write(data)


if __name__ == "__main__":
    try:
        main(sys.argv[1], int(sys.argv[2]))
    except Exception as error:
        sys.exit(str(error))
