"""Networks, training and metrics. Nothing here needs Prefect, MLflow or a store."""
