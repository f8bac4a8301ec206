use super::Otlp;
use crate::kinds::reading::Reads;

impl Reads for Otlp {}
