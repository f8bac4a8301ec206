//! Reads a request's body within its limits of size and time, and within a budget that all requests share.

use std::io::Read;

use flate2::bufread::MultiGzDecoder;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::refusal::{Malformed, Refusal, TooLarge};
use crate::settings::Settings;

/// How many bodies of the largest size can be on their way in at once.
const BODIES_AT_ONCE: usize = 4;

/// In bytes. They are taken as they arrive, so a client that promises much and sends little holds little.
pub struct Budget(Semaphore);

pub struct Received<'a> {
    pub bytes: Vec<u8>,
    /// Of the budget, which gets it back when this is dropped.
    pub share: Option<SemaphorePermit<'a>>,
}

impl Budget {
    pub fn new(settings: &Settings) -> Self {
        Self(Semaphore::new(BODIES_AT_ONCE * settings.body_bytes))
    }

    pub async fn read(
        &self,
        body: &mut Incoming,
        settings: &Settings,
    ) -> Result<Received<'_>, Refusal> {
        let reading = self.read_at_most(body, settings.body_bytes);
        let in_time = tokio::time::timeout(settings.timeout, reading).await;
        in_time.unwrap_or(Err(Refusal::TooSlow))
    }

    async fn read_at_most(
        &self,
        body: &mut Incoming,
        most_bytes: usize,
    ) -> Result<Received<'_>, Refusal> {
        let mut received = Received {
            bytes: Vec::new(),
            share: None,
        };
        while received.bytes.len() as u64 + body.size_hint().lower() <= most_bytes as u64 {
            let Some(frame) = body.frame().await else {
                return Ok(received);
            };
            let frame = frame.map_err(Malformed::Transfer)?;
            let Some(data) = frame.data_ref() else {
                continue;
            };
            let Ok(more) = self.0.try_acquire_many(data.len() as u32) else {
                return Err(Refusal::TooManyBodies);
            };
            match &mut received.share {
                Some(share) => share.merge(more),
                None => received.share = Some(more),
            }
            received.bytes.extend_from_slice(data);
        }
        Err(TooLarge::AsSent { most_bytes }.into())
    }
}

/// Closing on a client that is still sending resets the connection, and it would never see the reply.
pub async fn discard(body: &mut Incoming, settings: &Settings) {
    _ = tokio::time::timeout(settings.timeout, async {
        while let Some(Ok(_)) = body.frame().await {}
    })
    .await;
}

pub fn gunzip(packed: &[u8], most_bytes: usize) -> Result<Vec<u8>, Refusal> {
    let mut bytes = Vec::new();
    MultiGzDecoder::new(packed)
        .take(most_bytes as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(Malformed::Gzip)?;
    if bytes.len() > most_bytes {
        return Err(TooLarge::Decompressed { most_bytes }.into());
    }
    Ok(bytes)
}
