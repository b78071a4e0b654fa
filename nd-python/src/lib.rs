//! The module `nd4py._native`: Python objects in and out.
