"""Runs the README's SQL in PySpark, with the jar that spark-submit was given; see .ci/release."""

import re
import sys
from pathlib import Path

from pyspark.sql import SparkSession

README = Path(__file__).resolve().parent.parent / "README.md"
BLOCK = re.compile(r"^```sql\n(.*?)^```$", re.MULTILINE | re.DOTALL)
STATEMENT = re.compile(r"(.*?);\n((?:--> [^\n]*\n)*)", re.DOTALL)


def main() -> None:
    examples = STATEMENT.findall("".join(BLOCK.findall(README.read_text(encoding="utf-8"))))
    if not any(results for _, results in examples):
        sys.exit("Found no SQL with a result in the README.")
    with SparkSession.builder.getOrCreate() as spark:
        for statement, results in examples:
            rows = sorted(" | ".join(map(str, row)) for row in spark.sql(statement).collect())
            expected = sorted(line.removeprefix("--> ") for line in results.splitlines())
            if expected and rows != expected:
                sys.exit(f"{statement}\ngave {rows}, and the README says {expected}.")


if __name__ == "__main__":
    main()
