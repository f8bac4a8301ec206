//! Steps through an engine line: fixed text, and the values between it.

use wide::u8x16;

use crate::formats::digits::{
    decimal_value, hex_value, leading_number, name_bytes, outside, sixteen_at, zero_bits,
};
use crate::model::{StampKind, TaskId, same_name};

/// Without the hint the compiler takes each of the many checks for a coin toss, concludes that the end of a line is
/// almost never reached, and stops optimizing it.
#[cold]
fn give_up<T>() -> Option<T> {
    None
}

#[inline(always)]
pub fn require(condition: bool) -> Option<()> {
    if condition { Some(()) } else { give_up() }
}

/// Wrong bytes are collected sixteen at a time and tested together. So a value means nothing until
/// [`check`](Self::check) has passed.
pub struct Cursor<'a> {
    pub rest: &'a [u8],
    faults: u8x16,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn new(text: &'a [u8]) -> Self {
        Self {
            rest: text,
            faults: u8x16::splat(0),
        }
    }

    /// Call it before any branch, or the compiler carries the unchecked bytes across in memory.
    #[inline(always)]
    pub fn check(&mut self) -> Option<()> {
        require(zero_bits(std::mem::replace(&mut self.faults, u8x16::splat(0))) == 0xffff)
    }

    /// One check of the length lets the compiler drop those that follow.
    #[inline(always)]
    pub fn has(&self, bytes: usize) -> Option<()> {
        require(self.rest.len() >= bytes)
    }

    #[inline(always)]
    pub fn peek<const N: usize>(&self) -> Option<&'a [u8; N]> {
        if let Some(head) = self.rest.first_chunk() {
            Some(head)
        } else {
            give_up()
        }
    }

    #[inline(always)]
    pub fn take<const N: usize>(&mut self) -> Option<&'a [u8; N]> {
        let head = self.peek()?;
        self.rest = &self.rest[N..];
        Some(head)
    }

    #[inline(always)]
    pub fn expect<const N: usize>(&mut self, fixed: &[u8; N]) -> Option<()> {
        let text = self.take::<N>()?;
        let Some(last) = N.checked_sub(16) else {
            return require(text == fixed);
        };
        let mut at = 0;
        while at < last {
            self.faults |= sixteen_at(text, at) ^ sixteen_at(fixed, at);
            at += 16;
        }
        self.faults |= sixteen_at(text, last) ^ sixteen_at(fixed, last);
        Some(())
    }

    /// As [`expect`](Self::expect), so many bytes ahead and without moving on.
    #[inline(always)]
    pub fn expect_at(&mut self, ahead: usize, fixed: [u8; 16]) -> Option<()> {
        self.has(ahead + 16)?;
        self.faults |= sixteen_at(self.rest, ahead) ^ u8x16::from_array(fixed);
        Some(())
    }

    #[inline(always)]
    pub fn advance(&mut self, bytes: usize) -> Option<()> {
        self.has(bytes)?;
        self.rest = &self.rest[bytes..];
        Some(())
    }

    /// Whether the fifteen bytes between one stamp's task and the next one's name follow.
    #[inline(always)]
    pub fn opens_a_stamp(&self) -> Option<bool> {
        let opening = u8x16::from_array(*br#""}}]},{"name":"?"#);
        Some(zero_bits(u8x16::from_array(*self.peek()?) ^ opening) & 0x7fff == 0x7fff)
    }

    /// Moves on if the text is there.
    #[inline(always)]
    pub fn skip<const N: usize>(&mut self, fixed: &[u8; N]) -> bool {
        let is_there = self.rest.first_chunk() == Some(fixed);
        if is_there {
            self.rest = &self.rest[N..];
        }
        is_there
    }

    /// The contents of a string with no escapes, up to its closing quote. It stops at what may introduce a secret.
    #[inline(always)]
    pub fn plain_string(&mut self) -> Option<&'a str> {
        let text = self.rest;
        loop {
            // Thirty-two at a time and without a branch, since the lengths of names cannot be predicted.
            let next = self.peek::<32>()?;
            let first = name_bytes(sixteen_at(next, 0));
            let second = name_bytes(sixteen_at(next, 16));
            let plain = std::hint::select_unpredictable(first < 16, first, 16 + second);
            self.rest = &self.rest[plain..];
            if plain < 32 {
                break;
            }
        }
        let length = text.len() - self.rest.len();
        // One whole window is checked in a few instructions, and a short text byte by byte.
        let window = text
            .first_chunk::<64>()
            .and_then(|window| simdutf8::basic::from_utf8(window).ok());
        window
            .and_then(|window| window.get(..length))
            .or_else(|| any_string(&text[..length]))
    }

    #[inline(always)]
    pub fn string_that_may_be(&mut self, likely: &'a str) -> Option<&'a str> {
        match self.rest.split_at_checked(likely.len()) {
            Some((text, rest @ [b'"', ..])) if same_name(text, likely.as_bytes()) => {
                self.rest = rest
            }
            _ => return self.plain_string(),
        }
        Some(likely)
    }

    #[inline(always)]
    pub fn hex(&mut self) -> Option<u64> {
        let text = u8x16::from_array(*self.take()?);
        self.faults |= outside(text, b'0', b'9').min(outside(text, b'a', b'f'));
        Some(hex_value(text))
    }

    #[inline(always)]
    pub fn digits(&mut self) -> Option<u8x16> {
        let text = u8x16::from_array(*self.take()?);
        self.faults |= outside(text, b'0', b'9');
        Some(text)
    }

    /// Nanoseconds since 1970 have 19 digits from 2001 to 2286.
    #[inline(always)]
    pub fn time(&mut self) -> Option<u64> {
        let text = self.take::<19>()?;
        self.faults |=
            outside(sixteen_at(text, 0), b'0', b'9') | outside(sixteen_at(text, 3), b'0', b'9');
        let high = u64::from(text[0] & 0xf) * 100
            + u64::from(text[1] & 0xf) * 10
            + u64::from(text[2] & 0xf);
        Some((high * 10_u64.pow(16)).wrapping_add(decimal_value(sixteen_at(text, 3))))
    }

    /// `known` is tried first, and is left as this task where that can be compared.
    #[inline(always)]
    pub fn task(&mut self, known: &mut Option<KnownTask>) -> Option<TaskId> {
        let text = self.peek()?;
        if !matches!(known, Some(known) if known.is_at(text)) {
            *known = KnownTask::at(text);
        }
        let (id, length) = match known {
            Some(known) => (known.id, known.length),
            None => any_integer(self.rest).map(|(id, length)| (TaskId(id), length))?,
        };
        self.advance(length)?;
        Some(id)
    }

    /// The name already says which stamp it is, so the code only has to be a number.
    #[inline(always)]
    pub fn stage_code(&mut self) -> Option<()> {
        match self.rest {
            [b'0'..=b'9', b'"', ..] => self.rest = &self.rest[1..],
            _ => self.rest = &self.rest[any_integer(self.rest)?.1..],
        }
        Some(())
    }

    /// The closing quote is checked with the fixed text that follows. No stamp's name starts with one of these.
    #[inline(always)]
    pub fn stamp_name(&mut self) -> Option<StampKind> {
        let name = u8x16::from_array(*self.peek()?);
        let starts_with = |known: &[u8; 16], length: u32| {
            zero_bits(name ^ u8x16::from_array(*known)).trailing_ones() >= length
        };
        let (kind, length) = match self.rest[0] {
            b'T' if starts_with(b"TRANSFORM_IN    ", 12) => (StampKind::TRANSFORM_IN, 12),
            b'T' if starts_with(b"TRANSFORM_OUT   ", 13) => (StampKind::TRANSFORM_OUT, 13),
            b'Q' if starts_with(b"QUEUE_IN        ", 8) => (StampKind::QUEUE_IN, 8),
            b'Q' if starts_with(b"QUEUE_OUT       ", 9) => (StampKind::QUEUE_OUT, 9),
            b'S' if starts_with(b"SOURCE_EMIT     ", 11) => (StampKind::SOURCE_EMIT, 11),
            b'S' if starts_with(b"SINK_WRITE_DONE ", 15) => (StampKind::SINK_WRITE_DONE, 15),
            _ => any_stamp_name(self.rest)?,
        };
        self.rest = &self.rest[length..];
        Some(kind)
    }
}

/// A task, and the sixteen bytes that start with it. Comparing those is cheaper than parsing.
#[derive(Clone, Copy)]
pub struct KnownTask {
    pub id: TaskId,
    text: u8x16,
    pub length: usize,
}

impl KnownTask {
    #[inline(always)]
    pub fn at(text: &[u8; 16]) -> Option<Self> {
        let (id, length) = leading_number(text)?;
        Some(Self {
            id: TaskId(id as i64),
            text: u8x16::from_array(*text),
            length,
        })
    }

    #[inline(always)]
    pub fn is_at(&self, text: &[u8; 16]) -> bool {
        zero_bits(self.text ^ u8x16::from_array(*text)) == 0xffff
    }
}

#[cold]
fn any_string(text: &[u8]) -> Option<&str> {
    str::from_utf8(text).ok()
}

#[cold]
fn any_integer(text: &[u8]) -> Option<(i64, usize)> {
    let digits = Cursor::new(text).plain_string()?;
    Some((digits.parse().ok()?, digits.len()))
}

#[cold]
fn any_stamp_name(text: &[u8]) -> Option<(StampKind, usize)> {
    let name = Cursor::new(text).plain_string()?;
    Some((StampKind::from_name(name.as_bytes())?, name.len()))
}
