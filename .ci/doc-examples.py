"""Runs the Python blocks of the manual against the packaged jar; see docs/contributing.md."""

import contextlib
import io
import os
import re
import sys
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PRINTS = re.compile(r"^#> (.*)$", re.MULTILINE)


def run_page(page: Path, spark: SparkSession, folder: Path) -> int:
    """Runs a page's blocks in order, and returns how many there were."""
    text = page.read_text(encoding="utf-8")
    variables = {"spark": spark}
    blocks = list(BLOCK.finditer(text))
    for block in blocks:
        lines_before = text.count("\n", 0, block.start(1))
        # With the padding, a traceback points at the page's own line.
        code = "\n" * lines_before + block[1].replace("/data/", f"{folder}/")
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(compile(code, page, "exec"), variables)
        printed, expected = output.getvalue().splitlines(), PRINTS.findall(block[1])
        if printed != expected:
            sys.exit(f"{page}:{lines_before} printed {printed}, and the page says {expected}.")
    return len(blocks)


def start_spark() -> SparkSession:
    """Like the pyspark shell, it has Hive support and keeps files in the current folder."""
    return (
        SparkSession.builder.master("local[2]")
        .config("spark.jars", str(ROOT / "connector/target/javelin-spark.jar"))
        .config("spark.sql.shuffle.partitions", "2")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .enableHiveSupport()
        .getOrCreate()
    )


def main() -> None:
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        with start_spark() as spark:
            count = sum(run_page(page, spark, Path(scratch, page.stem)) for page in pages)
    if count == 0:
        sys.exit("Found no Python block in the manual.")
    print(f"{count} Python examples passed.")


if __name__ == "__main__":
    main()
