"""Settings, errors, schemas, records and storage that the API and the workers share."""
