//! Models of every format, behind one type.
