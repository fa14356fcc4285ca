//! Pooled pointers, fused allocations and stack objects.
