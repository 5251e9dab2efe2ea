"""The home folder: Parquet tables, the ledger, trained models and MLflow."""
