//! SeaTunnel's part of a job's summary: how far each lane had got, over time.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::SeaTunnel;
use super::trace_id::{MOST_ROWS, row_number};
use crate::model::{Map, Merge, Record, StampKind, Step, TaskId};
use crate::summary::stored::{self, FileNames, JobSources, Loaded, StoredSeries};
use crate::summary::{Detail, JobSummary, OwnPart, Series, Summarizes};

/// A job with more has no rates.
const MOST_ROUTES: usize = 4_096;
/// A prime, so that the evenly spaced ids of a job's tasks do not share one.
const FRONTS: usize = 61;
const FEWEST_WINDOWS: usize = 8;
const MOST_WINDOWS: usize = 256;
/// A route keeps the rows on both sides of its latest restarts: so many for each of its windows.
const SEAMS_FOR_EACH_WINDOW: usize = 8;

/// The way from one source task to one sink task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RouteId {
    pub source: TaskId,
    pub sink: TaskId,
}

/// One sampled row. The order is that of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    pub emit_ns: u64,
    pub row: u64,
    /// From the emit to the sink's final stamp, whatever other stamps lie outside them.
    pub latency_ns: u64,
}

impl Mark {
    /// `None` where the trace id holds no row number.
    #[inline]
    pub fn of(record: &Record<'_>) -> Option<(RouteId, Self)> {
        let stamps = record.timeline.stamps();
        let (emit, latency_ns) = match stamps {
            [first, .., last] if first.kind == StampKind::SOURCE_EMIT && last.kind.is_final() => {
                (first, record.timeline.latency_ns()?)
            }
            _ => emit_and_latency_ns(stamps)?,
        };
        let route = RouteId {
            source: emit.task,
            sink: record.task,
        };
        let mark = Self {
            emit_ns: emit.time_ns,
            row: row_number(record.trace_id, emit)?,
            latency_ns,
        };
        Some((route, mark))
    }
}

#[inline(never)]
fn emit_and_latency_ns(stamps: &[Step]) -> Option<(&Step, u64)> {
    let emit = stamps
        .iter()
        .position(|stamp| stamp.kind == StampKind::SOURCE_EMIT)?;
    let later = &stamps[emit + 1..];
    let last_final = later.iter().rposition(|stamp| stamp.kind.is_final());
    let until_done = last_final.map_or(later, |last| &later[..=last]);
    let latency_ns = until_done.iter().map(|stamp| stamp.duration_ns).sum();
    Some((&stamps[emit], latency_ns))
}

/// What is kept of the rows that were emitted in one window of time. An empty one has row 0.
#[derive(Clone, Copy, Debug, Default)]
struct Window {
    first: Mark,
    /// The last, unless the task was restored in this window: then it shows how far the task had got.
    highest: Mark,
    last: Mark,
}

impl Window {
    fn of(mark: Mark) -> Self {
        Self {
            first: mark,
            highest: mark,
            last: mark,
        }
    }
}

impl Merge for Window {
    fn merge(&mut self, other: &Self) {
        if self.first.row == 0 || other.first < self.first {
            self.first = other.first;
        }
        if (other.highest.row, other.highest) > (self.highest.row, self.highest) {
            self.highest = other.highest;
        }
        if other.last > self.last {
            self.last = other.last;
        }
    }
}

/// A route's latest row, which its window does not have yet. Nearly every row follows the one before in the same
/// window, and then only this changes. Going to the window for each would add a twentieth to the time of a scan.
#[derive(Clone, Copy, Debug)]
struct Front {
    route: RouteId,
    window_end_ns: u64,
    latest: Mark,
}

impl Front {
    const NONE: Self = Self {
        route: RouteId {
            source: TaskId::UNKNOWN,
            sink: TaskId::UNKNOWN,
        },
        window_end_ns: 0,
        latest: Mark {
            emit_ns: 0,
            row: 0,
            latency_ns: 0,
        },
    };

    #[inline]
    fn is_advanced_by(&self, route: RouteId, mark: Mark) -> bool {
        self.route == route
            && mark.row > self.latest.row
            && (self.latest.emit_ns..self.window_end_ns).contains(&mark.emit_ns)
    }
}

#[derive(Debug)]
pub struct Progress {
    /// The records whose ids hold a row number.
    numbered_records: u64,
    routes: Map<RouteId, Series<Window>>,
    /// By route: the rows between which its counter may have started again. A part of the input cannot know whether that
    /// happened just beyond its own ends, so its first and last rows are among them.
    seams: Map<RouteId, Vec<Mark>>,
    /// By the sink task's id, modulo their number. Empty once the summary has settled.
    fronts: Vec<Front>,
    has_too_many_routes: bool,
    /// The routes share these evenly.
    total_windows: usize,
}

impl Progress {
    fn new(total_windows: usize) -> Self {
        Self {
            numbered_records: 0,
            routes: Map::default(),
            seams: Map::default(),
            fronts: Vec::new(),
            has_too_many_routes: false,
            total_windows,
        }
    }

    #[inline(never)]
    fn replace_front(&mut self, slot: usize, route: RouteId, mark: Mark) {
        self.fronts.resize(FRONTS, Front::NONE);
        let left = self.fronts[slot];
        self.add_front(left);
        let is_first = !self.routes.contains_key(&route);
        let window_end_ns = self.add_mark(route, mark).unwrap_or(0);
        if left.route == route && is_restart(left.latest, mark) {
            self.add_seams(route, &[left.latest, mark]);
        } else if is_first {
            self.add_seams(route, &[mark]);
        }
        self.fronts[slot] = Front {
            route,
            window_end_ns,
            latest: mark,
        };
    }

    fn add_front(&mut self, front: Front) {
        if front.window_end_ns > 0 {
            self.add_mark(front.route, front.latest);
        }
    }

    fn end_front(&mut self, front: Front) {
        self.add_front(front);
        self.add_seams(front.route, &[front.latest]);
    }

    fn add_seams(&mut self, route: RouteId, marks: &[Mark]) {
        if self.routes.contains_key(&route) {
            let most = self.most_seams();
            let seams = self.seams.entry(route).or_default();
            seams.extend(marks);
            if seams.len() > 2 * most {
                let mut kept = latest_restarts(seams, most);
                kept.extend(seams.first().into_iter().chain(seams.last()));
                *seams = kept;
            }
        }
    }

    fn most_seams(&self) -> usize {
        SEAMS_FOR_EACH_WINDOW * self.windows_for_each(self.routes.len())
    }

    /// Returns when its window ends.
    fn add_mark(&mut self, route: RouteId, mark: Mark) -> Option<u64> {
        let series = self.series_of(route)?;
        series.at(mark.emit_ns).merge(&Window::of(mark));
        Some((mark.emit_ns / series.width_ns() + 1) * series.width_ns())
    }

    fn series_of(&mut self, route: RouteId) -> Option<&mut Series<Window>> {
        let index = self
            .routes
            .get_index_of(&route)
            .or_else(|| self.open(route))?;
        Some(&mut self.routes[index])
    }

    #[cold]
    fn open(&mut self, route: RouteId) -> Option<usize> {
        if self.has_too_many_routes || self.routes.len() == MOST_ROUTES {
            self.give_up();
            return None;
        }
        let index = self.routes.len();
        self.routes
            .insert(route, Series::new(self.windows_for_each(index + 1)));
        if index.is_power_of_two() {
            self.share_windows();
        }
        Some(index)
    }

    fn give_up(&mut self) {
        self.has_too_many_routes = true;
        self.routes.clear();
        self.seams.clear();
    }

    /// A part never has more routes than the whole, so it never merges windows that the whole would keep apart.
    fn windows_for_each(&self, routes: usize) -> usize {
        (self.total_windows / routes.next_power_of_two()).clamp(FEWEST_WINDOWS, MOST_WINDOWS)
    }

    fn share_windows(&mut self) {
        let windows = self.windows_for_each(self.routes.len());
        for series in self.routes.values_mut() {
            series.limit_to(windows);
        }
    }

    pub fn numbered_records(&self) -> u64 {
        self.numbered_records
    }

    /// In no fixed order, and some more than once.
    pub fn marks(&self) -> impl Iterator<Item = (RouteId, Mark)> {
        self.routes.iter().flat_map(|(&route, series)| {
            let windows = series.windows().into_iter();
            let marks = windows.flat_map(|(_, window)| [window.first, window.highest, window.last]);
            marks
                .chain(self.restarts_of(route))
                .map(move |mark| (route, mark))
        })
    }

    /// The rows before and after each.
    fn restarts_of(&self, route: RouteId) -> Vec<Mark> {
        let mut seams = self.seams.get(&route).cloned().unwrap_or_default();
        latest_restarts(&mut seams, self.most_seams())
    }
}

fn is_restart(before: Mark, after: Mark) -> bool {
    after.row <= before.row && after.emit_ns > before.emit_ns
}

/// At most so many of the rows before and after a restart. It leaves `seams` in the order of time.
fn latest_restarts(seams: &mut [Mark], most: usize) -> Vec<Mark> {
    seams.sort_unstable();
    let pairs = seams.windows(2).filter(|pair| is_restart(pair[0], pair[1]));
    let mut restarts = Vec::from_iter(pairs.flatten().copied());
    restarts.split_off(restarts.len().saturating_sub(most))
}

impl OwnPart for Progress {
    fn add(&mut self, record: &Record<'_>) {
        let Some((route, mark)) = Mark::of(record) else {
            return;
        };
        self.numbered_records += 1;
        let slot = route.sink.0 as usize % FRONTS;
        match self.fronts.get_mut(slot) {
            Some(front) if front.is_advanced_by(route, mark) => front.latest = mark,
            _ => self.replace_front(slot, route, mark),
        }
    }

    fn limit_to(&mut self, detail: Detail) {
        self.total_windows = self.total_windows.min(detail.stage_windows);
        for front in std::mem::take(&mut self.fronts) {
            self.end_front(front);
        }
        self.share_windows();
    }

    fn save(&self, job: &JobSummary, _: &mut FileNames) -> Option<Box<RawValue>> {
        let saved = StoredProgress::of(self, job.first_start_ns)?;
        Some(stored::to_json(&saved))
    }

    fn merge(&mut self, other: &dyn OwnPart) {
        let other: &Self = other.get();
        self.numbered_records += other.numbered_records;
        if other.has_too_many_routes {
            self.give_up();
        }
        for (&route, more) in &other.routes {
            if let Some(series) = self.series_of(route) {
                series.merge(more);
            }
        }
        for (&route, seams) in &other.seams {
            self.add_seams(route, seams);
        }
        for &front in &other.fronts {
            self.end_front(front);
        }
    }
}

impl Summarizes for SeaTunnel {
    fn new_part(&self, detail: Detail) -> Box<dyn OwnPart> {
        Box::new(Progress::new(detail.stage_windows))
    }

    fn load_part(&self, saved: &RawValue, job: &mut JobSummary, _: JobSources<'_>) -> Loaded<()> {
        let saved: StoredProgress = stored::from_json(saved)?;
        saved.load_into(job.own.get_mut(), job.first_start_ns)
    }
}

/// The form in a saved summary. The names are its keys.
#[derive(Serialize, Deserialize)]
struct StoredProgress {
    numbered_records: u64,
    has_too_many_routes: bool,
    routes: Vec<StoredRoute>,
}

#[derive(Serialize, Deserialize)]
struct StoredRoute {
    source: i64,
    sink: i64,
    /// The distinct marks of each window: the emit in nanoseconds after the job's start, the row, and the latency.
    windows: StoredSeries<Vec<[u64; 3]>>,
    /// The marks before and after each restart.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    restarts: Vec<[u64; 3]>,
}

impl StoredProgress {
    /// `None` where no id held a row number.
    fn of(progress: &Progress, job_start_ns: u64) -> Option<Self> {
        let store = |marks: Vec<Mark>| {
            let after_ns = |mark: Mark| mark.emit_ns.saturating_sub(job_start_ns);
            Vec::from_iter(
                marks
                    .into_iter()
                    .map(|mark| [after_ns(mark), mark.row, mark.latency_ns]),
            )
        };
        let store_window = |window: &Window| {
            let mut marks = vec![window.first, window.highest, window.last];
            marks.dedup();
            store(marks)
        };
        let mut routes: Vec<StoredRoute> = progress
            .routes
            .iter()
            .map(|(route, series)| StoredRoute {
                source: route.source.0,
                sink: route.sink.0,
                windows: StoredSeries::of(series, store_window),
                restarts: store(progress.restarts_of(*route)),
            })
            .collect();
        routes.sort_unstable_by_key(|route| (route.source, route.sink));
        (progress.numbered_records > 0).then_some(Self {
            numbered_records: progress.numbered_records,
            has_too_many_routes: progress.has_too_many_routes,
            routes,
        })
    }

    fn load_into(self, progress: &mut Progress, job_start_ns: u64) -> Loaded<()> {
        progress.numbered_records = stored::count(self.numbered_records)?;
        progress.has_too_many_routes = self.has_too_many_routes;
        for route in self.routes {
            let id = RouteId {
                source: TaskId(route.source),
                sink: TaskId(route.sink),
            };
            let Some(series) = progress.series_of(id) else {
                continue;
            };
            (route.windows).load_into(series, |marks| load_window(&marks, job_start_ns))?;
            let windows = series.windows();
            let mut seams = load_marks(&route.restarts, job_start_ns)?;
            seams.extend(windows.first().map(|(_, window)| window.first));
            seams.extend(windows.last().map(|(_, window)| window.last));
            progress.add_seams(id, &seams);
        }
        Ok(())
    }
}

fn load_marks(marks: &[[u64; 3]], job_start_ns: u64) -> Loaded<Vec<Mark>> {
    let load = |&[after_ns, row, latency_ns]: &[u64; 3]| {
        if !(1..MOST_ROWS).contains(&row) {
            return Err(stored::LoadError::RowOutOfRange);
        }
        Ok(Mark {
            emit_ns: stored::time_ns(job_start_ns.saturating_add(after_ns))?,
            row,
            latency_ns: stored::time_ns(latency_ns)?,
        })
    };
    marks.iter().map(load).collect()
}

fn load_window(marks: &[[u64; 3]], job_start_ns: u64) -> Loaded<Window> {
    let windows = load_marks(marks, job_start_ns)?.into_iter().map(Window::of);
    let merged = windows.reduce(|mut window, other| {
        window.merge(&other);
        window
    });
    merged.ok_or(stored::LoadError::RowOutOfRange)
}
