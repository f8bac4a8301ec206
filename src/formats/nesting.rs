//! Follows JSON's strings and brackets, without parsing it.

#[derive(Default)]
pub struct Nesting {
    pub depth: usize,
    pub in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    #[inline]
    pub fn advance(&mut self, byte: u8) {
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'\\' => self.is_escaped = self.in_string,
            b'"' => self.in_string = !self.in_string,
            b'{' | b'[' if !self.in_string => self.depth += 1,
            b'}' | b']' if !self.in_string => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }
}
