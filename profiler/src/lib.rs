//! Counts a workload's allocations and maps them to source lines.
