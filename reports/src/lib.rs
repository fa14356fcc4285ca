//! Writes alloctune's diagnostics for terminals, editors and CI.
