"""One workload on many configurations, measured on a Dask cluster and priced as a report prices one."""
