//! Where the analysis ends: plain, owned data, which is all that a renderer reads.
