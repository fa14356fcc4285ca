//! Proves, tests and measures alloctune's fixes in a scratch copy.
