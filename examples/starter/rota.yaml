tenant: team
project: starter
timezone: UTC
defaults:
  source: local
  schedule: {every: day, at: "02:00"}
  derive_edges: true   # A task waits for the tasks that write what it reads.
  timeout: 1h
