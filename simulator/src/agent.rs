//! The stamps that our agent adds to the engine's: the read, the rate limiter, and the write of the row's batch.

use fastrand::Rng;

use crate::{Row, Stamp, codes};

/// Each sink task writes a batch this often.
const BATCH_NS: u64 = 700_000_000;

/// The rows are of a job with a clock in nanoseconds. The times that are added have the ranges of real jobs.
pub fn add_agents_stamps(rows: &mut [Row]) {
    for row in rows.iter_mut() {
        let (emit, done) = (row.stamps[0], row.stamps[row.stamps.len() - 1]);
        let mut rng = Rng::with_seed(row.trace_id);
        let mut time_ns = emit.time_ns;
        for (code, usual_ns) in [
            (codes::FLOW_CONTROL_AUDIT_END, 130.0),
            (codes::FLOW_CONTROL_AUDIT_START, 30.0),
            (codes::SOURCE_READ_END, 45.0),
            (codes::SOURCE_READ_START, 1_500.0),
        ] {
            time_ns -= about(usual_ns, &mut rng);
            row.stamps.insert(
                0,
                Stamp {
                    code,
                    time_ns,
                    ..emit
                },
            );
        }
        let phase_ns = Rng::with_seed(done.task as u64).u64(..BATCH_NS);
        let mut time_ns = (done.time_ns - phase_ns).next_multiple_of(BATCH_NS) + phase_ns;
        let write_ns = about(4e7, &mut Rng::with_seed(time_ns));
        for code in [codes::SINK_WRITE_START, codes::SINK_WRITE_END] {
            row.stamps.push(Stamp {
                code,
                time_ns,
                ..done
            });
            time_ns += write_ns;
        }
    }
    rows.sort_by_key(|row| row.stamps.last().map(|stamp| stamp.time_ns));
}

/// With a long tail.
fn about(usual_ns: f64, rng: &mut Rng) -> u64 {
    (0.7 * usual_ns / rng.f64().max(1e-6).sqrt()) as u64
}
