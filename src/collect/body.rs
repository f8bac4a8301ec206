//! Reads a request's body within its limits of size and time, and within a budget that all requests share.

use std::io::Read;

use flate2::bufread::MultiGzDecoder;
use http_body_util::BodyExt;
use hyper::StatusCode;
use hyper::body::{Body, Incoming};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::reply::Refusal;
use super::settings::Settings;

/// How many bodies of the largest size can be on their way in at once.
const BODIES_AT_ONCE: usize = 4;

/// In bytes. They are taken as they arrive, so a client that promises much and sends little holds little.
pub struct Budget(Semaphore);

impl Budget {
    pub fn new(settings: &Settings) -> Self {
        Self(Semaphore::new(BODIES_AT_ONCE * settings.body_bytes))
    }

    pub async fn read(
        &self,
        body: &mut Incoming,
        settings: &Settings,
    ) -> Result<(Vec<u8>, Option<SemaphorePermit<'_>>), Refusal> {
        let (mut bytes, mut held) = (Vec::new(), None::<SemaphorePermit<'_>>);
        let receive = async {
            while bytes.len() as u64 + body.size_hint().lower() <= settings.body_bytes as u64 {
                let Some(frame) = body.frame().await else {
                    return Ok(());
                };
                let frame = frame.map_err(|error| {
                    Refusal::malformed(format!("the body cannot be read: {error}"))
                })?;
                let Some(data) = frame.data_ref() else {
                    continue;
                };
                let permit = self.0.try_acquire_many(data.len() as u32);
                let permit = permit.map_err(|_| {
                    Refusal::new(
                        settings.busy_status,
                        "too many large requests are on their way in",
                    )
                })?;
                match &mut held {
                    Some(held) => held.merge(permit),
                    None => held = Some(permit),
                }
                bytes.extend_from_slice(data);
            }
            Err(Refusal::too_large("as it is", settings.body_bytes))
        };
        let received = tokio::time::timeout(settings.timeout, receive).await;
        received.unwrap_or_else(|_| {
            Err(Refusal::new(
                StatusCode::REQUEST_TIMEOUT,
                "the body came too slowly",
            ))
        })?;
        Ok((bytes, held))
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
    match MultiGzDecoder::new(packed)
        .take(most_bytes as u64 + 1)
        .read_to_end(&mut bytes)
    {
        Ok(length) if length > most_bytes => {
            Err(Refusal::too_large("once decompressed", most_bytes))
        }
        Ok(_) => Ok(bytes),
        Err(error) => Err(Refusal::malformed(format!(
            "the body is not valid gzip: {error}"
        ))),
    }
}
