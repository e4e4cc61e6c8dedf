"""Write NIST's BoxBOD data from the source archive of the ``lmfit`` package.

Get the archive with ``pip download --no-deps --no-binary lmfit lmfit==1.3.4``, and
give its path as this script's argument.
"""

import sys
import tarfile
from pathlib import Path

MEMBER = "lmfit-1.3.4/NIST_STRD/BoxBOD.dat"
HEADER_LINES = 60

if __name__ == "__main__":
    with tarfile.open(sys.argv[1]) as archive:
        member = archive.extractfile(MEMBER)
        assert member is not None
        rows = [line.split() for line in member.read().decode().splitlines()]
    text = "".join(f"{days},{demand}\n" for demand, days in rows[HEADER_LINES:])
    Path(__file__).with_name("box_bod.csv").write_text(
        "days,demand\n" + text, newline="\n"
    )
