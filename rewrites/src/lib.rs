//! Turns a set of alloctune's fixes into new file contents.
