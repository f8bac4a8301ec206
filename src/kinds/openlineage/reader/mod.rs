use super::OpenLineage;
use crate::kinds::reading::Reads;

impl Reads for OpenLineage {}
