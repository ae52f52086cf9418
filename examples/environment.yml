# What digits.ipynb needs, and what checks it. Add jupyterlab to work in it.
name: javelin-notebook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.10
  - pyspark=4.1.2
  - pylance=0.38.3
  - pyarrow=24
  - pandas=2.3
  - scikit-learn=1.7
  - matplotlib-base=3.10
  - pillow
  - ipykernel=7
  - nbconvert-core=7
  - ruff=0.16
  # Spark Connect's client, for .ci/connect.py.
  - grpcio=1
  - grpcio-status=1
  - googleapis-common-protos=1
  - zstandard=0.25
