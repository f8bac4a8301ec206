use super::SeaTunnel;
use crate::kinds::reading::Reads;

impl Reads for SeaTunnel {}
