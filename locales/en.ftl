### Every sentence is whole here, with named arguments. Numbers, durations and names come ready formatted, except the small
### counts that choose a plural form. An attribute such as .spark is the same message in that kind's own nouns.

## Parts of a SeaTunnel job

the-source = the source
the-transform = the transform
the-sink = the sink
the-rate-limit = the rate limit
the-source-or-transform = the source or a transform
something-else = something else
lane = lane { $name }
lane-of-pipeline = { $lane } of pipeline { $pipeline }
lanes-on-worker = { $others ->
        [0] { $lane } on { $worker }
        [1] { $worker } ({ $lane } and another lane)
       *[other] { $worker } ({ $lane } and { $others } more lanes)
    }
rate = { $rate } rows/s

## The verdict in rows a second. $limit is a part, with or without its reason.

headline = { $lead }, limited by { $limit }.
headline-with-key = { $lead }, limited by { $limit }; the first key to try is { $key }.
headline-with-finding = { $lead }, limited by { $limit }: { $finding }.
headline-with-finding-and-key = { $lead }, limited by { $limit }: { $finding }; the first key to try is { $key }.
headline-with-other-finding = { $lead }, limited by { $limit }; also, { $finding }.
headline-without-limit = { $lead }; these files cannot tell what limits them.
headline-of-state = { $state }: { $finding }.
headline-without-counts = { $state }; these files count no rows, so they cannot tell more.
headline-of-config = By its config alone, { $fault }.
headline-of-config-with-key = By its config alone, the first key to try is { $key }.
headline-of-plain-config = The config has no key that is known to be slow or ignored.
config-cannot-tell = A config does not show what the job waits for. The client's log or staintrace record does.
lanes-get-no-split = only { $working } of the { $lanes } lanes will get a split
key-is-misspelt = the key { $written } in { $plugin } does nothing, where { $key } would
key-is-misplaced = the key { $written } in { $plugin } does nothing where it stands
key-is-ignored = { $plugin } ignores { $written } here
state-and-rate = { $state }, at { $rate } rows/s
state-and-two-rates = { $state }, at { $rate } rows/s read and { $written } written
state-moving = Moving since { $since }
state-finished = Finished at { $time }
state-canceled = Canceled at { $time }
state-failed = Failed at { $time }
state-ended = Ended at { $time }, and the log does not say how
state-stuck = Stuck since { $since }
state-quiet = Idle or stuck since { $since }
state-never-started = Not started since it was submitted at { $since }
state-out-of-reach = Out of its client's reach since { $time }, as when the server has died
state-traces-end = Traced until { $time }
state-one-reply = Still running at { $time }
state-submitted = Submitted at { $time }
state-unknown = In no known state
time-or-earlier = { $time } or earlier
unknown-time = a time that is not logged
no-row-yet = no row has been read
rows-read-and-written = It read { $read } rows and wrote { $written }, and the files cover { $time }.
rate-while-moving = That is { $rate } rows/s in all, and { $moving } while rows moved.
time-by-use = The time went to { $uses }.
use-and-share = { $use } ({ $share })
use-starting = waiting for the first row
use-read = reading
use-idle = waiting for rows
use-limiter = the rate limit
use-transform = transforms
use-blocked = waiting for room in the queue
use-write = writing
use-down = failures and restarts
use-unseen = what these files do not show
neither-waits = On average { $rows } rows wait in the queue, so it is half full and neither end clearly waits for the other.
checkpoints-unseen = What the sink spends on checkpoints counts as writing; these files cannot tell the two apart.
the-cores = the CPU
use-checkpoint = checkpoints
use-gc = garbage collection
the-named-transform = the transform { $name }
subject-does = { $subject } { $doing }
doing-request = waits for { $peer } to answer { $request }
doing-fetch = waits for { $peer } to send more rows
doing-network = waits on the network in { $call }
doing-lock = waits for a lock or another thread in { $call }
doing-sleep = sleeps in { $call }
doing-cpu = runs on the CPU in { $call }
doing-poll = waits for rows in { $call }
doing-poll-peer = waits for rows from { $peer }
doing-poll-changes = waits for the database's changes
doing-snapshot = waits for the next split of its snapshot
doing-opens-files = opens new files in { $call }
doing-debeziums-queue = waits for its snapshot's rows to be taken from Debezium's queue
doing-reads-snapshot = reads its snapshot
doing-no-split = has no split left to read
doing-blocked = takes no rows from its full queue
doing-shuffle = is fed through a shuffle, and waits for its Hazelcast queues
doing-in-shared-thread = { $doing } (in a thread that may be another job's)
jvm-collects = the JVM spends { $share } of its time collecting
limit-doing = { $subject }, which { $doing } { $share } of the time
limit-gc = its heap: the JVM spends { $share } of its time collecting
limit-cpu = the CPU: { $cores ->
        [one] its one core is
        [2] both cores are
       *[other] all { $cores } cores are
    } full, and { $share } of the time goes to { $name }
limit-checkpoint = checkpoints, which take { $share } of the time
headline-standing = { $state }, for { $length }: { $doing }.
headline-idle = { $state }: it has read all that there is.
headline-keeps-up = { $lead }, and it keeps up with its input.
headline-kept-up = { $lead }; it kept up with its input.
headline-with-glimpse = { $lead }, and { $doing }; these samples cannot tell what limits it.
state-idle = Idle since { $since }
state-moving-at = Moving at { $time }
state-threads-gone = Running until its threads ended after { $time }
threads-idle = In the samples, all of its threads are idle.
one-dump-frame = That is in { $frame }. One dump cannot show for how long, so there are no shares of time.
samples-show-calls = In { $samples } samples over { $time }, the rows depended on { $calls }.
jvm-load = The JVM used { $busy } of { $cores } cores, and collections stopped it for { $gc } of the time.
jvm-cores = The JVM used { $busy } of { $cores } cores.
dumps-have-no-cpu = These dumps have no CPU times, so they show no collections, and cannot tell one long call from many short ones.
heap-stays-full = At least { $least } of its { $most } heap stayed in use.
lag-messages = { $when ->
        [once] At one time, the
       *[lately] The
    } consumer was { $messages } messages behind.
lag-time = { $when ->
        [once] At one time,
       *[lately] The latest
    } changes were { $time } old when they were read.
lag-snapshot = { $when ->
        [once] At one time, the source was reading its snapshot.
       *[lately] The source was still reading its snapshot.
    }
checkpoint-phases = A typical checkpoint takes { $reach } to reach the sinks, { $sinks } in them, and { $commit } to commit.
server-is-shared = { $jobs ->
        [one] One other job shares
       *[other] { $jobs } other jobs share
    } the JVM, with its cores and its heap.
note-agent-problem = The agent could not do all of its work: { $problem }
advice-gc = Give the server a larger heap, with -Xmx in its jvm_options, or make its fetches and batches smaller. More lanes would make it worse.
advice-restarts = The job has failed and been restarted. Look in the server's log for the exception.
advice-checkpoint-interval = Raise checkpoint.interval ({ $present }) to { $suggested }. Rows then appear later in a sink that commits at checkpoints, and a restart repeats more.
advice-keeps-up = Nothing needs to change.
advice-record-longer = Take more samples: staintrace record does so for 30 seconds.
advice-stuck-before-the-sink = Find out why that has not ended since { $start }: a slow query, a lock, a dead connection, or a reader that has stopped. No setting will help.
advice-stall-anywhere = Look in the logs of the source, the destination and the workers for what happened at { $start }.
if-no-checkpoints = With no time spent on checkpoints
if-no-collections = With no pauses for collections
heading-calls = Calls
heading-rates = Rows a second
caption-calls = What the threads that set the pace were doing in the samples. Below, each part has a flame graph of all its threads while they were not idle: a frame is as wide as its samples, and calls those under it.
heading-call = Call
heading-call-share = Time
heading-call-use = Use
heading-call-waits = Waits on
waits-on-network = the network
waits-on-lock = a lock or a thread
waits-on-sleep = a sleep
waits-on-nothing = nothing: on the CPU
heading-flame = Samples in the { $part }: { $samples }
traces-hide-the-end = Traces do not show whether the job then went on, finished or hung; its client's log does.
the-job = the job
limit-source = the source, which the rest of the job keeps up with
limit-source-or-transform = the source or a transform, which the sink keeps up with
limit-backed-up-sink = the sink, whose queue is backed up
limit-busy = { $part }, which is busy { $busy } of the time
limit-seen-limiter = the rate limit, which the source waits for { $share } of the time
limit-rows-a-lane = the rate limit of { $rows } rows/s a lane
rows-in-time = It read { $read } rows, and the files cover { $time }.
no-queue = The rows cross no queue.
queue-backed-up = On average { $rows } rows wait in the queue, which holds the source back.
queue-empty = The queue is nearly always empty, so nothing behind it holds rows back.
queue-keeps-up = On average only { $rows } rows wait in the queue, so nothing behind it holds rows back for long.
transform-busy = The transform takes { $time } a row, which is { $busy } of its thread's time.
transform-unseen = The transform is too quick for these samples to time.
no-limiter-waits = No rate limit holds the source back: the time goes to its own reads.
stream-idle-or-behind = In a stream, these files cannot tell a source with nothing more to give from one that is behind or has stopped.
cap-hides-lanes = The cap on traces hid some lanes, in part or whole, so the traces miss rows and the rate is an estimate; raise { $key }.
restarted = { $times ->
        [one] The job was restarted once; rows that it read again count again.
       *[other] The job was restarted { $times } times; rows that it read again count again.
    }
log-backed-up = { $lanes ->
        [one] About { $rows } rows are read and not yet written at a time, as when one lane's queue is full.
       *[other] About { $rows } rows are read and not yet written at a time, as when the queues of { $lanes } lanes are full.
    }
log-keeps-up = Rows are written about as soon as they are read.
log-keeps-up-with-one-sink = Rows are written about as soon as they are read. If the job has several sinks, the log counts only one of them.
log-has-only-totals = It has no progress table from while the job ran, so it does not show whether rows waited for the sink; lower print-job-metrics-info-interval.
log-has-several-sinks = The job has several sinks and the log counts only one, so another may be backed up unseen.
log-counts-diverge = The rows read and written differ by more than the queues hold, as when a transform filters rows or there are several sinks.
log-lanes-with-room = { $lanes ->
        [one] The other lane is idle, done or faster.
       *[other] The other { $lanes } lanes are idle, done or faster.
    }
log-cannot-tell = A log cannot tell a source from a transform, nor time a lane, a table or a row; traces can.
log-cannot-show = A log cannot time a lane, a table or a row; traces can.
filtered = This is only of the records that the filter kept; the job's limit may lie in others.
rates-unknown = Rows a second are unknown, because these trace ids hold no row numbers or the summary was saved without them. The diagnosis rests on latency alone, which cannot see a slow source.

## Findings from rates. Each has a clause that can stand inside a sentence, and its evidence.

title-skew = Skewed splits
title-idle-lanes = Idle lanes
title-slow-sink = Slow sink
title-slow-start = Slow start
title-outage = Outage
title-lost-time = Lost time
title-idle-end = Idle end
straggler = { $who } is { $ratio } times slower than the other lanes
straggler-in-stream = { $who } falls behind while the other lanes keep up
straggler-evidence = After start-up it moves { $slow } rows/s, against { $usual } in a usual lane. Its sink is task { $task }.
skew = { $lane } got { $share } of the rows
skew-evidence = It read { $rows } rows, where an even share of { $lanes } lanes is { $even }.
idle-lanes = { $used ->
        [one] only 1 of { $lanes } lanes reads rows
       *[other] only { $used } of { $lanes } lanes read rows
    }
idle-lanes-evidence = The others left no trace, though one row in { $interval } is sampled.
idle-lanes-by-config = { $splits ->
        [one] By its config, the source makes one split, and a split is read by one lane.
       *[other] By its config, the source makes { $splits } splits, and a split is read by one lane.
    }
slow-table = table { $table } is { $ratio } times slower than the other tables
slow-table-evidence = A lane moves { $slow } of its rows a second, against { $usual } of the others'. That cost about { $lost }.
costly-table-evidence = Writing one of its rows takes { $slow }, against { $usual } for the others. The difference is { $share } of the sink's time.
slow-sink = { $sink }, one of { $sinks }, holds the source back
slow-sink-evidence = On average { $queued } rows wait for it in a lane, against { $others } for the quickest sink.
stalled = { $part } stalled for { $length } from { $start }
slowed = { $part } was { $ratio } times slower for { $length } from { $start }
slowed-for-good = { $part } was { $ratio } times slower from { $start } to the end
stall-evidence = { $lanes ->
        [one] Its lane moved { $slow } rows/s meanwhile, against { $usual } otherwise.
       *[other] It held up { $lanes } lanes; the worst moved { $slow } rows/s meanwhile, against { $usual } otherwise.
    }
lost-share = That cost { $lost }, or { $share } of the job's time.
no-first-row = no row has been read in { $length }
late-first-row = the first row came only after { $length }
was-down = { $count ->
        [one] the job was down for { $length } from { $start }
       *[other] the job was down { $count } times, the longest for { $length } from { $start }
    }
began-again = { $down }, and began again from its first row, which repeated { $rows } rows
idle-end = no row moved in its last { $length }, from { $start }
stands-at-the-sink = no row has moved for { $length }, while the queue waits for the sink
stands-still = no row has moved for { $length }, and none is seen to wait for the sink
rate-drift = the job slows down steadily, and ends { $ratio } times slower than it began
rate-drift-evidence = A lane moved { $first } rows/s in the first quarter of the time, and { $last } in the last.
sink-in-config = sink { $place } of the config ({ $plugin })

## Advice. $present is one of the "now" messages.

now-value = now { $value }
now-default = now the default, { $value }
now-unset = now unset
now-misspelt = now unset: { $name } does nothing
now-unknown = its present value is not known
advice-give-config = Add --job-config with the job's config, to get the keys to change and their values.
advice-record = Run staintrace record on the server while the job runs, to see the call that its time goes to.
advice-full-machine = The job fills its machine with useful work, so no key would make it much faster. More cores or workers would.
advice-gain = Rows could then move up to { $gain } times as fast.
the-named-source = the { $plugin } source
the-named-sink = the { $plugin } sink
source-in-config = source { $place } of the config ({ $plugin })
advice-larger = Raise { $key } of { $plugin } ({ $present }) to { $suggested }: { $reason }.
so-many-rows = { $count ->
        [one] row
       *[other] { $rows } rows
    }
reason-fetch = it makes a round trip for every { $amount }
reason-batch = it pays for a round trip for every { $amount }
reason-split = it starts a new split, with queries of its own, for every { $amount }
reason-file = it starts a new file for every { $amount }
reason-may-be-small = if it is far below that, the time goes to round trips
cost-memory = Each lane then holds the larger amount in memory.
cost-memory-and-latency = Each lane then holds the larger amount in memory, and a row waits longer for its batch.
cost-replay = A restart then repeats up to that many rows.
cost-larger-files = The files then are fewer and larger.
cost-larger-statements = An error then names a batch, and not its row.
cost-lanes = Each lane takes its own connections and memory.
advice-smaller = Lower { $key } of { $plugin } ({ $present }) to { $suggested }: each lane holds that many rows in the heap. It then makes more round trips.
advice-leaner = Lower { $key } to { $suggested }, since each lane holds a fetch of its own.
advice-pause = Set { $key } (now { $present }) to 0: the sink sleeps that many milliseconds after each row.
rows-take = { $plugin } takes { $time } for each row, which round trips do not explain
waits-for-its-database = { $plugin } mostly waits for its database
advice-index-the-key = Its statement has to find each row: give the table an index on the columns of its WHERE.
advice-index-these = Its statement has to find each row: give the table an index on the columns of its WHERE ({ $columns }).
advice-triggers = Look in its table for a trigger, or a foreign key, that searches without an index, and for indexes that nothing needs.
advice-plan = Look in its query for a view, a join or a function that runs for each row, and index what that searches.
run-for-locks = In { $database }, this shows who waits for whom:
run-for-plan = In { $database }, this shows the plan:
run-for-indexes = In { $database }, this lists the table's indexes and triggers:
run-for-columns = In { $database }, this lists the columns that cannot be NULL:
advice-filter = Move the filter into the source's query: the transforms drop { $dropped } of the rows, after they have all been read.
filter-stays = The transform stays, so the same rows arrive; the database then does the filtering.
filter-may-differ = Keep the transform too, and check that the database treats NULL, case and dates as it does.
advice-json-path = Take the fields out in the source's query, and drop JsonPath: it parses the whole document again for each of its columns.
advice-transform-waits = Make { $transform } wait less, with a cache or a join in the source's query: it waits once for each row, one row at a time.
advice-fewer-partitions = Give partition_by of { $plugin } fewer or coarser columns, if what reads the files allows it. Each lane opens a file for each combination of their values, and again after each checkpoint and each batch_size rows.
advice-shuffle = Give each table a source and a sink of its own. With one source for all, every row passes through a shuffle, which is slower than either end.
advice-kafka-stops = Move to SeaTunnel 2.3.9 or later. The Kafka source of 2.3.8 stops at the offsets that it saw at its start, even in a stream, and no setting helps.
advice-resume = So that a restart goes on where it was, set checkpoint.interval to { $suggested }; each checkpoint then flushes the sink.
advice-resume-in-splits = It also waits for a split to end.
advice-respell = Write { $key } in place of { $written } in { $plugin }, which ignores that.
advice-likewise = Make the same change in number { $number } of the config's { $block } block.
advice-move-key = Move { $key } of { $plugin } into { $block }, the only place where it counts.
value-not-read = The file does not give the value of { $key }, so that is not judged.
advice-check-lag = Check whether data waits before the source, as a consumer group's lag or an unfinished snapshot shows. Tuning helps only if it does.
advice-transform = Do the work of { $transform } in the source's query, or make it cheaper: it runs once for each row, one row at a time.
advice-rate-limit = Raise { $key } (now { $present }) to { $suggested }, or remove it, if the databases can take more: it holds each lane to that.
advice-seen-rate-limit = Raise or remove read_limit.rows_per_second (or read_limit.bytes_per_second) in the job's env, if the databases can take more.
advice-variable-rate-limit = Raise { $key }, which a variable sets: the rate is as even as only a limiter makes it.
advice-hidden-rate-limit = Look for read_limit.rows_per_second in the job's env: each lane runs at an even { $rate } rows/s, as a limiter makes it.
advice-rewriting = Add { $key }=true to the url of { $plugin } ({ $present }): without it, the driver sends each row of a batch as its own statement.
advice-parallelism = Raise parallelism ({ $present }) to { $suggested }, so that more rows are in work at once.
advice-one-reader = Leave the lanes as they are: { $plugin } reads with one, and a second gets nothing or fails the job. To read more at once, divide its data among several jobs.
advice-one-query = Leave the query in one split: it sorts, limits, has partition bounds, or depends on the time or on a variable, so its splits together could give other rows.
advice-query-ending = Remove the ; or the comment that ends the query: to split or filter it, the engine puts it inside another.
advice-server-ids = For { $lanes } lanes, first give server-id a range of as many ids that no other reader of that MySQL uses: with fewer, the job fails.
advice-split-table-by-key = Set partition_column of the source to { $column }, the sink's primary key, so that the rows of one key stay in one lane.
column-of-the-key = The column has to be part of the key by which the sink replaces rows, so that they keep their order. If that key has no number, take its text.
key-in-one-split = The rows of one key of the sink have to come from one partition, file or row of the source, or lanes change which of them is kept.
advice-one-order = Add lanes only if partition_column is part of the sink's key: the sink keeps one row for each key, and lanes would change which.
advice-no-safe-key = No key is known that speeds up { $part } here and keeps the rows as they are.
advice-one-file = Leave the lanes as they are: { $plugin } names its own files, so two lanes could write to one.
advice-partition-column = Set partition_column of the source ({ $present }): without it the query is one split. Choose an evenly spread numeric column that is never NULL, since rows with NULL in it are not read.
advice-partition-by-key = Set partition_column of the source ({ $present }) to { $column }, the sink's primary key, if that is a whole number or text: without it the query is one split.
advice-partition-num = Raise partition_num of the source ({ $present }) to { $suggested }: each split is read by one lane.
advice-fewer-splits = Lower partition_num of the source ({ $present }) to { $suggested }: the time goes to starting each split's query, which may scan the whole table. One lane may then get more rows than another.
splits-need-a-key = A table is split only if it has a primary key or a unique index, and more rows than split.size.
splits-need-a-snapshot = That speeds up only the snapshot: after it, one lane reads the changes.
splits-need-data = For { $lanes } lanes to read, { $plugin } needs as many partitions or files.
splits-need-values = Choose a partition_column with at least { $lanes } evenly spread values, and no NULL: each split is a range of it, and is read by one lane.
reason-skew = Splits are equal ranges of partition_column, and one range holds most of the rows.
advice-splits-of-any-source = Make the source give at least { $lanes } splits (for JDBC, with partition_column and partition_num): each is read by one lane.
advice-skew-of-any-source = Spread the rows over the splits: for JDBC, choose a partition_column whose values are evenly spread and never NULL, or raise partition_num.
advice-straggler = Look at { $who }: its worker (CPU, garbage collection, network), and what its rows meet in the destination, such as a hot partition.
advice-slow-worker = Move { $who } nearer to the databases, or take it out of the cluster: the other workers do the same work faster. Check its network first, and then its CPU.
advice-slow-table-in-sink = Look at table { $table } in the destination for a trigger or a look-up that has no index, or give it a job of its own.
advice-slow-table-in-source = Look at how the source reads table { $table } (a view, wide rows), or give it a job of its own.
advice-slow-sink = Speed up { $sink }, or move it to a job of its own: all sinks get each row, so the others wait for it.
advice-stall-in-sink = Look in the destination's log for a lock, a failover or a backup at { $start }.
advice-stall-in-source = Look in the logs of the source's database and of the workers for what happened at { $start }.
advice-first-query = Index what the source's query sorts, joins or looks up: that has to end before the first row comes.
advice-first-query-or-slots = Look at the plan of the source's query, and in the server's log for a job that waits for a free slot.
advice-outage = Look in the server's log for what failed the job at { $start }.
advice-idle-end = Look in the server's log for what the job did after { $start }: the sink's last commit, or a query of the source that found no more rows.
advice-stuck = Find the session in the destination that has held a lock since { $start }, and end it. With none, the connection is dead. No setting will help.
advice-quiet = Check whether data waits before the source, as a consumer group's lag shows, or whether its query still runs. If data waits, the reader is stuck.
advice-quiet-at-either-end = These counts do not show the queue. Look for data that waits before the source, and in the destination for a lock that is held since { $start }.
advice-failed-job = Read the exception that failed the job, at the end of the client's log or in the reply's errorMsg.
advice-ask-again = Add a second count from a minute later, such as another job-info reply: one count cannot show whether the job still moves.
advice-read-the-servers-log = Look in the server's log for what became of the job, such as an OutOfMemoryError.
advice-drift-in-sink = Look for what grows with the destination's table: an index that no longer fits in memory, or a look-up with no index.
advice-drift-in-source = Look for what grows as the job goes on: a query that pages with OFFSET, or a heap that fills.
advice-checkpoint-timeout = Raise checkpoint.timeout ({ $present }) to { $suggested }: { $reason }.
checkpoint-expired = the log shows a checkpoint that expired before it completed
checkpoint-at-risk = a checkpoint waits behind the queued rows, which take up to { $wait }

## What-ifs. $change is one of the "if" messages, and $next a part.

if-source-lifted = With a faster source
if-transform-lifted = With a faster transform
if-sink-lifted = With a faster sink
if-rate-limit-lifted = Without the rate limit
if-limit-lifted = With that limit lifted
if-lanes-even = With even lanes
if-all-lanes-read = With all { $lanes } lanes reading
if-lanes-as-fast = With every lane as fast as the usual one
if-table-as-fast = With table { $table } as fast as the others
if-no-stall = Without the stall
if-no-time-lost = Without that lost time
if-no-drift = At its first pace throughout
what-if = { $estimate ->
    [at-most] { $change }: at most { $rate } rows/s ({ $gain } times as many), where { $next } would be the limit. The files do not show whether another part stops it sooner.
    [more-lanes] { $change }: up to { $rate } rows/s ({ $gain } times as many), if the databases serve each lane as fast as today; still limited by { $next }.
   *[about] { $change }: about { $rate } rows/s ({ $gain } times as many), then limited by { $next }.
    }

## Headings and labels

heading-advice = What to try next
heading-what-if = How fast it could go
label-the-job = the job
label-restart = a restart
label-checkpoint = a checkpoint
label-rates-up-to = rows a second, up to { $highest }
story-is-inferred = The colours are inferred, for each lane's time as a whole; staintrace record measures them.
hint-story = Click or drag to see a stretch; the arrow keys, Shift and Enter do the same.
heading-story = The job's time
heading-part = Part
heading-busy = Busy
heading-mostly = Mostly
heading-lane = Lane
heading-rows = Rows
heading-rate = Rows/s
heading-queued = Queued
label-limit = the limit
label-busy = busy
label-full = backlog
label-not-seen = not seen
label-rows-queued = { $count ->
        [one] { $rows } row
       *[other] { $rows } rows
    }
label-row-time = { $time } a row
label-log-only = no traces · { $time }
label-no-traces = no traces
more-lanes = Lanes not shown: { $count }. The JSON output has them all.

## The stages that a kind defines

verbatim = { $text }
stage-name-dispatch =
    .staintrace = hand-over to the transform
stage-name-transform =
    .staintrace = transform
stage-name-enqueue =
    .staintrace = entry into the queue
stage-name-queue =
    .staintrace = queue
stage-name-sink =
    .staintrace = sink
stage-name-source_read_end =
    .staintrace = read
stage-name-flow_control_audit_start =
    .staintrace = hand-over to the rate limit
stage-name-flow_control_audit_end =
    .staintrace = wait for the rate limit
stage-name-source_emit =
    .staintrace = hand-over by the source
stage-name-sink_write_start =
    .staintrace = wait for its batch
stage-name-sink_write_end =
    .staintrace = write of its whole batch
stage-name-latestOffset =
    .spark = latestOffset
stage-name-walCommit =
    .spark = walCommit
stage-name-getBatch =
    .spark = getBatch
stage-name-queryPlanning =
    .spark = queryPlanning
stage-name-addBatch =
    .spark = addBatch
stage-name-commitOffsets =
    .spark = commitOffsets
stage-name-other =
    .spark = other

## Single records, and the scripts of the page

# The record explorer. Its form also uses some labels of the scripts.

explorer-title = Records
    .spark = Batches
    .otlp = Traces
    .openlineage = Runs
explorer-holds-all = This page holds every record ({ $total }).
    .spark = This page holds every batch ({ $total }).
    .otlp = This page holds every trace ({ $total }).
    .openlineage = This page holds every run ({ $total }).
explorer-holds-some = This page holds { $held } of the { $total } records: { $examples } that are examples or the slowest of a job, table, task or moment, and a uniform sample of { $sampled } others.
    .spark = This page holds { $held } of the { $total } batches: { $examples } that are examples or the slowest of a query, run or moment, and a uniform sample of { $sampled } others.
    .otlp = This page holds { $held } of the { $total } traces: { $examples } that are examples or the slowest of a service, root span or moment, and a uniform sample of { $sampled } others.
    .openlineage = This page holds { $held } of the { $total } runs: { $examples } that are examples or the slowest of a job, namespace or moment, and a uniform sample of { $sampled } others.
explorer-filters = Filters
explorer-trace-id = Trace id
explorer-component = Component
explorer-keyword = Keyword
explorer-minimum-gap = Minimum gap (ms)
    .spark = Minimum phase time (ms)
    .otlp = Minimum span time (ms)
    .openlineage = Minimum step time (ms)
explorer-order = Order
explorer-slowest-first = Slowest first
explorer-quickest-first = Quickest first
explorer-earliest-first = Earliest first
explorer-latest-first = Latest first
explorer-clear = Clear filters
explorer-matching = Matching records
    .spark = Matching batches
    .otlp = Matching traces
    .openlineage = Matching runs
explorer-needs-script = The record explorer, sorting and searching need JavaScript.
    .spark = The batch explorer, sorting and searching need JavaScript.
    .otlp = The trace explorer, sorting and searching need JavaScript.
    .openlineage = The run explorer, sorting and searching need JavaScript.

# The page embeds every message whose id starts with "script-". A script fills in the arguments, so none can choose a plural form.

script-all = All
script-search = Search
script-search-in = Search: { $title }
script-rows-found = { $found } of { $all } match.
script-matching = Matching: { $count }
script-matching-of = Matching: { $count } of { $total }. The page holds no others.
script-job-coverage = Of { $job }, it is { $held } of { $total }.
script-nothing-matches = Nothing on this page matches.
script-widen = Drop “{ $filter }” ({ $count })
script-remove-filter = Remove the filter: { $filter }
script-filter-started = started { $time }
script-filter-latency = took { $time }
script-filter-stage = in { $stage }
script-filter-began = began { $stage } { $time }
script-filter-during = on its way { $time }
script-filter-batch = batch { $numbers }
script-filter-failed = failed
script-filter-stepped-back = clock stepped back
script-not-on-page = { $id } is not on this page. This command looks for it in the input:
script-outside-filters = The filters leave this one out.
script-sorted-ascending = By { $column }, in ascending order.
script-sorted-descending = By { $column }, in descending order.
script-show-more = Show more
script-download = Download JSON
script-task = Task
script-batch = Batch
script-input-rows = Input rows
script-start = Start
script-outcome = Outcome
script-sink-task = Sink task
script-file = File
script-no-latency = No latency
script-outcome-written = written
script-outcome-routed = failed, routed
script-outcome-dropped = failed, dropped
script-outcome-truncated = truncated
script-outcome-completed = completed
script-outcome-failed = failed
script-waterfall = Waterfall
script-slowest-span = slowest
script-folded-spans = { $count } more spans
    .openlineage = { $count } more steps
script-show-all = Show all { $count }
script-list-is-cut = The page lists only { $listed } of { $all }; the JSON output has them all.
script-none-held = These { $total } are not among those on this page. This command lists the slowest of their time:
script-stretch-close = Close
script-stretch-records = See its records
script-stretch-calls = The rows depended on
script-stretch-time = The time went to
script-stretch-rate = { $rate } rows/s
script-folded-stages = { $count } shorter ones
script-time-on-critical-path = Time on the critical path
script-swimlanes = Swimlanes
script-events = Events
script-stamp = Stamp
script-ends-stage = Ends stage
script-at = At
script-gap = Gap
script-step-back = 0 (clock −{ $time })
script-timeline = Timeline
script-duration = Duration
script-critical-path = Critical path
script-orphan = Not under the root.
script-span-failed = Failed: “{ $error }”
script-span-failed-silently = Failed: no message
script-more-spans = Shorter spans not shown: { $count }
page-operators = State operators (times are sums over tasks)
page-operator = Operator
page-operator-rows = Rows
page-operator-updated = Updated
page-operator-removed = Removed
page-operator-dropped = Dropped
page-operator-update = Update
page-operator-removal = Removal
page-operator-commit = Commit
page-operator-memory = Memory
script-job = Job
    .spark = Query
    .otlp = Service
script-table = Table
    .spark = Run
    .otlp = Root span
    .openlineage = Namespace
script-span = Span
    .openlineage = Step
script-heatmap-count = Records: { $count }
    .spark = Batches: { $count }
    .otlp = Traces: { $count }
    .openlineage = Runs: { $count }

# `show` and `slowest`. $count chooses the plural form of the number beside it.

show-job = job
    .spark = query
    .otlp = service
show-table = table
    .spark = run
    .otlp = root span
    .openlineage = namespace
show-table-or-batch = table
    .spark = batch
    .otlp = root span
    .openlineage = namespace
show-stage = stage
    .spark = phase
    .otlp = span
    .openlineage = step
show-longest-stage = longest stage
    .spark = longest phase
    .otlp = longest span
    .openlineage = longest step
show-stage-time = time
    .otlp = on the critical path
    .openlineage = on the critical path
show-title = trace { $id }
show-latency = latency
show-start = start
show-task = task
show-trace = trace
show-file = file
wrote-file = Wrote { $file }
wrote-config = Wrote { $file }, the config with the first advice applied
wrote-two-files = Wrote { $first } and { $second }
show-batch = batch
show-input = input
show-outcome = outcome
show-clock = clock
show-step-back = stepped back by { $time }; that gap counts as 0
show-no-latency = It has one stamp, and so no latency.
show-percentile = percentile
show-ended-in-task = ended in task
show-end-to-end = end to end
show-span = span
show-duration = duration
show-critical = critical
show-span-error = ERROR { $error }
show-orphan = not under the root
show-operator = operator
show-operator-rows = rows
show-operator-updated = updated
show-operator-removed = removed
show-operator-dropped = dropped
show-operator-update = update
show-operator-removal = removal
show-operator-commit = commit
show-operator-memory = memory
show-operator-partitions = partitions
show-operator-stores = stores
show-operator-times = Operator times are sums over tasks.
show-input-rows = { $count ->
        [one] { $rows } row
       *[other] { $rows } rows
    }
show-more-spans = { $count ->
        [one] and { $spans } shorter span
       *[other] and { $spans } shorter spans
    }
show-peers = { $count ->
        [one] Percentiles are among the { $peers } record read from its job.
       *[other] Percentiles are among the { $peers } records read from its job.
    }
    .spark = { $count ->
            [one] Percentiles are among the { $peers } batch read from its query.
           *[other] Percentiles are among the { $peers } batches read from its query.
        }
    .otlp = { $count ->
            [one] Percentiles are among the { $peers } trace read from its service.
           *[other] Percentiles are among the { $peers } traces read from its service.
        }
    .openlineage = { $count ->
            [one] Percentiles are among the { $peers } run read from its job.
           *[other] Percentiles are among the { $peers } runs read from its job.
        }
show-shared-id = { $records } records share this id, one for each sink or split. The slowest is first.
show-shared-id-some = { $records } records share this id, one for each sink or split. The slowest { $shown } follow.
show-several-traces = { $id } fits several traces; give more of the id. Among them:
show-not-in-summary = no trace { $id } among the few records that a summary holds; use the traces
show-not-found = { $count ->
        [one] no trace { $id } among { $records } record; `staintrace slowest` lists some ids
       *[other] no trace { $id } among { $records } records; `staintrace slowest` lists some ids
    }

## The lineage

lineage-status-failed = { $failures } failed
lineage-rows = Sampled rows: { $count }; p50 { $p50 }, p99 { $p99 }.
lineage-shared = They are of { $jobs } jobs together.
lineage-runs = Runs: { $count }; mean { $mean }, max { $max }.
lineage-runs-not-timed = Runs: { $count }, not timed.
lineage-failed-runs = { $failures } failed, the latest with { $latest }.
lineage-failed-rows = { $failures } failed.
# $usage is the word that the JSON has.
lineage-usage = { $usage }
# These two follow the name of a column.
lineage-usage-note = { " " }({ $usage })
lineage-usage-note-derived = { " " }({ $usage }, derived)
lineage-derived = { $text } (derived)
lineage-its-rows = (its rows)
lineage-untimed-count = Runs that are not timed: { $count }

# In the terminal

lineage-counts = { $job_count ->
        [one] { $jobs } job
       *[other] { $jobs } jobs
    } and { $dataset_count ->
        [one] { $datasets } dataset
       *[other] { $datasets } datasets
    }
lineage-job = job { $job }
lineage-reads = reads  { $dataset }
lineage-writes = writes { $dataset }
lineage-unused = No job reads or writes it.
lineage-upstream-of = { $count } upstream of { $subject }:
lineage-downstream-of = { $count } downstream of { $subject }:
lineage-no-table-upstream = No table is known to be upstream of { $subject }.
lineage-no-column-upstream = No column is known to be upstream of { $subject }.
lineage-no-table-downstream = No table is known to be downstream of { $subject }.
lineage-no-column-downstream = No column is known to be downstream of { $subject }.
lineage-writer = Job { $job } writes it.
lineage-rows-of = { $table } (its rows)
lineage-any-column-of = { $table } (any column)
lineage-unresolved-count = Not resolved: { $count }
lineage-heading-steps = steps
lineage-heading-table = table
lineage-heading-column = column
lineage-heading-use = use
lineage-heading-through-job = through job
lineage-heading-job = job
lineage-heading-run = run
lineage-heading-seen = seen
lineage-heading-why = why
lineage-heading-file = file

# On the page

lineage-title = Lineage
lineage-how-to-choose = Choose a node to see what is upstream and downstream of it, and its columns.
lineage-partly-held = The page holds { $shown } of the { $total } nodes; `staintrace lineage` has them all.
lineage-legend-job = job or task
lineage-legend-dataset = dataset
lineage-legend-upstream = upstream
lineage-legend-downstream = downstream
lineage-legend-derived = dashed: derived from SQL
lineage-search = Find a dataset or job
lineage-graph = Lineage graph
lineage-needs-script = A graph of this size needs JavaScript.
lineage-untimed = Runs that are not timed
lineage-untimed-job = Job
lineage-untimed-run = Run
lineage-untimed-seen = Seen
lineage-untimed-why = Why
lineage-unresolved = Not resolved
script-lineage-columns = Columns
script-lineage-column = Column
script-lineage-comes-from = Comes from
script-lineage-upstream = Datasets upstream: { $count }
script-lineage-downstream = Datasets downstream: { $count }
script-lineage-unlisted = Columns not listed: { $count }
script-lineage-nearest = The { $shown } nearest of { $total } nodes; +n marks more neighbours.
script-lineage-no-match = Nothing has that name.
script-lineage-not-held = None of the { $held } nodes on this page has that name. `staintrace lineage` has all { $total }.
script-lineage-partial-matches = Names with that in them: { $count }
script-lineage-opened = Showing { $name }.
script-lineage-at-least = at least { $count }
script-lineage-rest = Not on this page: { $count }; `staintrace lineage` has them.
script-lineage-none-of-job = This page holds no lineage of this job.
    .spark = This page holds no lineage of this query.
    .otlp = This page holds no lineage of this service.

## The gate, and comparisons with a baseline

checks-passed = Passed: { $count } of { $all } checks.
checks-inconclusive = Inconclusive: { $count } of { $all } checks could not be decided.
checks-failed = Failed: { $count } of { $all } checks.
check-title = Latency gate
check-label-pass = pass
check-label-inconclusive = INCONCLUSIVE
check-label-fail = FAIL
check-column-check = check
check-column-observed = observed
check-column-against = against
check-heading-check = Check
check-heading-observed = Observed
check-heading-against = Against

# The name of a check. $stat is as in a flag: mean, p99. $check is the name so far.
check-stat = { $stat }
plain-stat-of-stage = { $stat } of { $stage }
check-rate-name = rows_per_s
check-rate = { $rate } rows/s
check-whole-input = whole input
check-record-count = records
check-error-rate = error rate
check-of-table = { $check } of table { $table }
check-of-job = { $check } of job { $job }
check-of-every-job = { $check } of every job
check-of-every-table = { $check } of every table
check-in-every-window = { $check } in every { $width }
check-with-limit = { $check } { $limit }
check-against-baseline = { $metric } against the baseline

check-at-most = at most { $limit }
check-at-least = at least { $limit }
check-group-job = job { $job }
check-group-table = table { $table }
check-the-baseline = the baseline
check-one-record = 1 record
check-records = { $count } records
check-worst-group = worst: { $group }; { $alike } of { $groups } { $status }
check-could-have-seen = { $change }; noise hides a change of up to { $detectable }
check-in-brief = { $observed } against { $against }: { $remark }

check-over-limit = { $check } is { $observed }, and has to be { $limit }.
check-over-limit-in-group = { $check } is { $observed } for { $group }, and has to be { $limit }.
check-regression = { $metric } went from { $before } to { $now }: { $change }. The { $confidence } interval is { $low } to { $high }. { $allowed } is allowed.
check-overwhelming = The run is too uneven for a narrow interval, but this is ten times what the baseline allows.
check-unsteady = That is too much to pass, but the run or the earlier ones vary too much to be sure of it. Run it again.
check-unfinished = { $check } cannot be decided, since work that has no known end could break it: { $count } in all.
check-work = On average, { $clause }.
check-hole = The run cannot pass, since { $hole }.
hole-damaged = { $count } of the lines or values of { $side } are damaged, and what they held could change the result
hole-unread-files = { $count ->
        [one] a file of { $side } could not be read whole
       *[other] { $count } files of { $side } could not be read whole
    }
hole-empty-directory = { $path } holds no traces
hole-unfinished = far more work than before never ended, or lacks a part ({ $count } in all)
hole-gone-table = table { $table } had records before, and has none in this run
hole-gone-sinks = rows reached { $now } of the sink tasks, against { $before } before
hole-cut-short = this run is { $share } of the size of the smallest earlier one, so it may have ended early
hole-own-records = the baseline { $file } has this run's own records, so the run would be compared with itself
hole-no-history = the history has no earlier run yet
hole-halted = { $state ->
        [stuck] job { $job } is stuck
        [failed] job { $job } has failed
        [never_started] job { $job } has read no row
       *[quiet] job { $job } moves no row, and may be idle or stuck
    }
loose-run-failed = The run of { $job } at { $time } failed, and has no start or end to be timed by: { $error }
loose-run-untimed = The run of { $job } at { $time } ended, but cannot be timed.
loose-run-unfinished = The run of { $job } at { $time } has no end, and was last seen { $seen } later.
loose-query-failed = The query { $query } died: { $error }
check-thin-tail = One or two records decide that percentile, and nothing else has changed. Sample more densely, or run for longer.
check-inside-bucket = { $check } is too close to its limit for a summary to tell. Check the traces themselves.
check-few-records = { $check } needs at least { $needs } records, and { $place } has { $has }. { $remedy }
check-run-longer = Sample more densely, or run for longer.
check-widen-windows = Sample more densely, or use wider windows.
check-stage-over-limit = The stage that grew is { $stage }: { $slow } on average in the records over the limit.
check-stage-against-others = The stage that grew is { $stage }: { $slow } on average in the records over the limit, against { $usual } in the others.
check-stage-since-baseline = The stage that grew is { $stage }: from { $usual } to { $slow } on average in the records that decide the figure.
check-component-behind = { $growth } The { $component ->
        [flow-control] flow control
       *[other] { $component }
    } is behind it.
check-sink-errors = The sink failed on rows of { $tables }, for example:
check-for-example = For example:

# What changed. $what is one of the "change-of" clauses, and $who a part, a service or a stage.
change-worse = Worse: { $what }.
change-better = Better: { $what }.
change-same = The same: { $what }, and nothing moved by more than the tolerance and the noise allow.
change-same-but-drifting = Within the noise of the runs before they began to drift: over { $runs } runs, { $drift }.
change-undecided-few = Undecided: { $what }, but there are too few records to be sure.
    .spark = Undecided: { $what }, but there are too few batches to be sure.
    .otlp = Undecided: { $what }, but there are too few traces to be sure.
    .openlineage = Undecided: { $what }, but there are too few runs to be sure.
change-undecided-noise = Undecided: { $what }, but that could be noise.
change-undecided-hole = Undecided: { $hole }.
change-because-of = { $what }, because of { $who }
change-mostly-in = { $what }, mostly in { $who }
change-of-rate = rows a second went from { $before } to { $after } ({ $change })
change-of-nothing = { $metric } stayed at { $value }
change-of-latency = { $metric } went from { $before } to { $after } ({ $change })
change-of-work = { $who } went from { $before } to { $after } ({ $change })
change-on-side-path = { $clause } in the { $share } of records that pass it
    .spark = { $clause } in the { $share } of batches that have it
    .otlp = { $clause } in the { $share } of traces that touch it
    .openlineage = { $clause } in the { $share } of runs that have it
change-of-errors = the share of failures went from { $before } to { $after }
change-on-table = { $owner } on table { $table }
change-in-task = { $owner } in { $task }
change-on-instance = { $owner } on { $instance }
change-in-operator = { $owner } in the operator time { $operator }
change-own-time = Its time for each record went from { $before } to { $after }.
    .spark = Its time in a batch went from { $before } to { $after }.
    .otlp = Its time in a trace that touches it went from { $before } to { $after }.
    .openlineage = Its time in a run went from { $before } to { $after }.
change-part-of-a-row = Of the time that each row takes, its part went from { $before } to { $after }.
change-new-work = It is new, and takes { $time }.
change-gone-work = It is gone, and took { $time }.
change-waited-for = The time shows in the “{ $stage }” stage, where rows wait for it.
change-fills-the-queue = It is the faster one that has the longer latency: it keeps the queue full, and rows wait there.
change-in-calls-to-it = Most of that is outside its own spans, in calls to it such as “{ $stage }”: on the network, or queued before it starts to serve.
change-in-calls-from-it = That includes its calls to { $callees } services, whose own times do not explain the change: look at its CPU and its network.
change-in-span = Most of that is in “{ $stage }”.
change-of-lanes = The lanes that read rows went from { $before } to { $after }.
change-from-the-start = It was so from the start of the run.
change-in-a-step = It came in one step, at about { $time }.
change-in-a-drift = It is a drift, which grew through the run.
change-also = Also, { $what }.
change-history-drifts = The earlier runs drift too: over { $runs } of them, { $drift }.
change-new-stages = New in this run: { $stages }.
change-new-finding = New in this run: { $finding }.
change-gone-stages = Gone from this run: { $stages }.
change-fewer-records = This run has only { $now }, against { $before } before; --min-records makes that a failure.
change-untested = There are too few records to compare { $metrics }.
change-rate-on-one-side = Only one side has rows a second, so those are not compared.
change-one-baseline = One baseline cannot show how much runs differ anyway, so a busy machine can pass for a change; --history learns that.
change-few-baselines = { $runs } earlier runs show only roughly how much runs differ anyway; a --history of { $needed } or more learns that.
change-short-history = The noise between runs is learned once the history has { $needed } runs; it has { $runs }.
change-noise-learned = The noise between runs is learned from { $runs } earlier ones.
change-unused-runs = { $runs ->
        [one] One more is left out, as odd, part of a drift, or from before the last lasting change.
       *[other] { $runs } more are left out, as odd, old, part of a drift, or from before the last lasting change.
    }

history-title = History
history-subtitle = { $runs } runs · { $time }
history-step-worse = Worse from { $run } on: { $what }.
history-step-better = Better from { $run } on: { $what }.
history-drift-worse = Drifting worse from { $first } to { $last }: { $what }.
history-drift-better = Drifting better from { $first } to { $last }: { $what }.
history-no-change = No lasting change in { $runs } runs.
history-latest-worse = The latest run, { $run }, is worse: { $what }.
history-too-short = A lasting change takes { $needed } runs to show, and the history has { $runs }.
history-not-lasting-yet = The runs differ from { $run } on, but it takes three to call that lasting.
history-odd-runs = Unlike the runs around them: { $runs }.
history-legend = a dot is a run, red where it is a spike; the line is their course, and a dashed line a step
history-runs = Runs
history-more-left-out = Further files that are left out: { $count }.
history-left-out = { $file } is left out: { $reason }.
history-run = Run
history-start = Start
history-mark-worse = worse from here
history-mark-better = better from here
history-mark-odd = odd
history-unlisted-runs = Earlier runs, not listed: { $runs }

comparison-curves = { $name } by percentile, before and now
comparison-changes = Mean of each stage, by growth
comparison-unlisted-stages = Further stages:
comparison-before-and-after = Before and after
comparison-typical-before = Typical before
comparison-typical-now = Typical now
comparison-better = better
comparison-new = new
comparison-gone = gone
comparison-title = Against the baseline
comparison-waits-for = { $stage }, waiting for { $who }
comparison-parts = Of the time that each row takes
comparison-with-several = Against { $runs } earlier runs, from { $first } to { $last }
comparison-with-one = Against { $run }, of { $time }
comparison-this-run = this run
comparison-baseline-dashed = baseline (dashed)
comparison-before = Before
comparison-now = Now
comparison-change = Change
comparison-no-regression = no regression
comparison-undecided = undecided
comparison-regression = regression
comparison-interval = { $confidence } interval: { $low } to { $high }

## Pieces of sentences

sentence = { CAPITALIZE($clause) }.
paragraph = { $before } { $sentence }
list-and-item = { $list }, { $item }
list-and-more = { $list } and { $more } more
quotation = “{ $text }”
no-error-message = no message
counted-records = { $number } { $count ->
        [1] record
       *[other] records
    }
    .spark = { $number } { $count ->
            [1] batch
           *[other] batches
        }
    .otlp = { $number } { $count ->
            [1] trace
           *[other] traces
        }
    .openlineage = { $number } { $count ->
            [1] run
           *[other] runs
        }
counted-jobs = { $count } jobs
    .spark = { $count } queries
    .otlp = { $count } services
job-by-name = job { $name }
    .spark = query { $name }
    .otlp = service { $name }
component-source = source
component-transform = transform
component-queue = queue
component-sink = sink
component-network = network
component-checkpoint = checkpoint
component-flow-control = flow control
component-other = other
task-on-worker = on { $worker }
task-in-lane = { $lane }'s { $role }
task-further-sink = sink { $index }
task-by-id = task { $id }
task-with-details = { $task } ({ $details })
tasks-on-worker = { $count ->
        [1] { $ids } on worker { $worker }
       *[other] worker { $worker } ({ $ids })
    }

## Findings from latency. $much is one of the "by" messages, and $subject one of the "the-stage" ones.

title-straggler = Straggler
title-slow-table = Slow table
title-incident = Incident
title-periodic = Periodic stalls
title-drift = Drift
title-clock-skew = Clock skew
title-errors = Errors
title-failures = Failures
by-far = far
by-a-factor = { $ratio } times
the-stage = the “{ $stage }” stage
    .otlp = “{ $stage }”
    .openlineage = “{ $stage }”
from-time-to-the-end = from { $start } to the end of the run
from-time-for = for { $length } from { $start }
latency-backlogged-task = { $who } has a backlog that the other tasks do not
latency-slow-task = { $who } is { $much } slower than the other tasks
latency-slow-table = table { $table } is { $much } slower than the other tables
latency-pile-up = rows piled up in { $stage } { $when }
latency-incident = the “{ $stage }” stage was { $much } slower { $when }
latency-periodic = rows stall in { $stage } every { $period }, for about { $stall }
latency-growing-backlog = the backlog in { $stage } keeps growing
latency-drift = the “{ $stage }” stage grew steadily { $much } slower over the run
clock-behind = the clock of { $who } is about { $offset } behind
clock-ahead = the clock of { $who } seems { $offset } ahead
rows-ended-in-errors = { $share } of the rows of table { $table } ended in an error
records-had-failures = { $failed } of { $all } had a failure
all-records-failed = { $count ->
        [1] its { $all } failed
       *[other] all { $all } failed
    }
latency-contrast = The { $records } concerned took { $slow } on average in { $stage }, against { $usual }.
longest-wait = The longest wait was { $wait }.
ended-at = It ended at { $end }.
stalls-fit-period = { $stalls } stalls fit that period in { $when }.
mean-rose = Its mean rose from { $usual } at the start to { $slow } at the end.
clock-behind-evidence = A stamp is earlier than the one before it in { $records } of its records; those gaps count as 0.
clock-ahead-evidence = All { $records } of its records seem to wait that much longer than others; a fixed network delay would look the same.
errors-evidence = Of the job's { $records } records, the sink dropped { $dropped } and routed { $routed } elsewhere.
tables-with-errors = { $tables } tables have errors.
span-failed = “{ $span }” failed with { $error }.
explains-latency = It explains { $share } of the latency.
downstream-of-it = Downstream of it: { $names }.
downstream-of-it-at-least = Downstream of it, at least: { $names }.
advice-failures = Read the log of “{ $span }” at the time of a failure. The examples give the times, and their waterfalls show each error.
advice-slow-task = Check that task's worker (CPU, garbage collection, network), and whether it gets the hot keys.
advice-table-adds-latency = Check the indexes, locks and row size of table { $table }, or move it to a job of its own so that the others stop waiting.
advice-warm-up = It may be warm-up, which --skip-warmup leaves out.
advice-incident = Look in the logs of the workers and of the destination for what changed at that time.
advice-periodic = Compare the period with checkpoint.interval and with the sink's flush interval.
advice-growing-backlog = The consumer is falling behind: give it larger batches.
advice-drift = Look for something that grows with the run: a table and its indexes, a cache, or the heap.
advice-clock-skew = Synchronize the workers' clocks.
advice-errors = The sink's log or its error destination says why those rows failed.

## The verdict on a SeaTunnel job from its latency. $who is a component, and $reason a clause.

nothing-timed = No record has two stamps, so nothing can be timed.
no-stage-limits = No traced stage limits this job.
no-stage-limits-but = No traced stage limits this job, but { $reason }.
takes-time-a-row = it takes { $mean } a row
flushes-cannot-keep-up = it only buffers rows, and its flushes cannot keep up
cannot-keep-up = at { $mean } a row it cannot keep up
rows-met-a-backlog = { $rows } of rows met a backlog before it
reason-and-finding = { $reason }, and { $finding }
is-the-bottleneck = The { $who } is the bottleneck: { $reason }.
holds-rows-back = The { $who } holds some rows back: { $reason }.
adds-latency = The { $who } adds latency: { $reason }.
back-pressure-unseen = The records cross no queue, so back-pressure cannot be seen.
back-pressure = Back-pressure is { $pressure ->
    [chronic] chronic
   *[partial] partial
    }: { $rows } of rows met a backlog in { $stage }, where the median row waited { $median } and the slowest { $longest }.
no-back-pressure = There is no back-pressure: nothing after the queue holds rows back.
stage-causes = The “{ $stage }” stage takes { $spent } of the time and causes { $caused } of it.
source-reads-not-traced = Source reads are not traced.
advice-passing-backlogs = Find the backlogs in the heatmap and compare their times with checkpoints, flushes and garbage collection.
advice-buffering-sink = Look at how long the destination takes for a batch; try another batch size.
advice-sink-adds-latency = Try larger batches, and check the destination's load and indexes.
advice-transform-adds-latency = Look for a remote call or a costly expression in it.
advice-source-task-adds-latency = Rows lose their time inside the source's task, before any queue: check that worker's CPU and garbage collection.
advice-look-at-the-source = If the job is slow, look at the source: its query and its rate limit.
what-if-at-median = If { $stage } always ran at its median, p99 would be about { $estimate } instead of { $actual } (an estimate that ignores queueing).

## The verdict on traces, and on OpenLineage's runs

span-makes-the-tail = Slow traces are slow because of “{ $span }”: it adds { $slow } to them, against { $usual } to typical ones.
    .openlineage = Slow runs are slow because of “{ $span }”: it adds { $slow } to them, against { $usual } to typical ones.
span-takes-the-most = “{ $span }” takes the most time: { $share } of the critical path.
span-is-a-call = Calls to { $callee } are the cause. { $sentence }
all-failed-and-verdict = { CAPITALIZE($failure) }, in “{ $span }”. { $sentence }
span-call-explained = That span waits for { $callee }, outside any span of its own: on the network, or in a queue before it starts to serve.
no-span-dominates = No single span dominates the critical path.
    .openlineage = No single step dominates the critical path.
span-with-share = “{ $span }” ({ $share })
largest-spans = The largest shares of all the time: { $spans }.
largest-span-of-tail = “{ $span }” takes { $time } longer in slow traces than in typical ones.
    .openlineage = “{ $span }” takes { $time } longer in slow runs than in typical ones.
advice-root-span = That is the root's own time, which no child covers: add spans inside it.
    .openlineage = That is time in which no child run was running, such as start-up or scheduling.
advice-waterfall = Open the slowest trace's waterfall. Only time on the critical path shortens it.
    .openlineage = Open the slowest run's waterfall. Only time on the critical path shortens it.

## A streaming query

typical-batch = A typical batch takes { $time }.
largest-phase = { $phase } takes { $share } of all the time.
too-few-batches = There are too few batches to tell a slow one from a typical one.
advice-more-batches = Let the query run for a few more batches.
no-batch-stands-out = No batch stands out after the warm-up.
advice-largest-phase = To shorten every batch, start with the largest phase.
title-failed-query = Failed query
query-failed-after = the query failed after batch { $batch }
query-failed-at-once = a run of the query failed in its first batch
query-recovered = { $failure }, and has recovered
query-failed-evidence = Run { $run } ended with { $error }.
all-runs-failed = All { $runs } of its runs failed.
failed-after-this-batch = The query failed after this batch, with { $error }.
advice-failed-query = The driver's log has the whole exception. The batch that failed has no timings.
title-falling-behind = Falling behind
falling-behind = the query is falling behind its input
fell-behind = the query fell behind its input for a while
falling-behind-evidence = From batch { $first } to { $last }, { $input } rows a second came in and { $processed } were processed.
growing-backlog-evidence = From batch { $first } to { $last }, what its source had left unread grew from { $before } to { $now }.
advice-falling-behind = Add executors or partitions, or shorten the largest phase; a limit on rows for each trigger only hides the backlog.
advice-growing-source-backlog = Raise the limit for each trigger, such as maxOffsetsPerTrigger, if the query waits between batches. Otherwise add executors or partitions, or shorten the largest phase.
title-slowdown = Slowdown
slowdown = batches have slowed from { $early } to { $late }, mostly in { $phase }
slowdown-evidence = They have been clearly slower since batch { $batch }.
advice-slowdown = Look for what changed or grew from then on: the input, the state, or the destination.
title-growing-state = Growing state
growing-state = the state of { $operator } only grows
growing-state-evidence = It went from { $from } rows in batch { $first } to { $to } in batch { $last }, and never shrank.
advice-growing-state = Unless the run is shorter than its window, check that a watermark or a timeout lets old keys go, and that event time advances.
title-fruitless-removal = Fruitless removal
fruitless-removal = removal in { $operator } takes time and removes nothing
fruitless-removal-evidence = Its tasks spend { $time } a batch looking for expired rows, and have found none from batch { $batch } on.
advice-fruitless-removal = Each batch scans all of the state. Shorten the watermark's delay or the timeout, or trigger less often.
title-slow-batch = Slow batch
slow-batch = batch { $batch } took { $time } instead of the typical { $typical }, because of { $reason }
slow-batch-input = It had { $own } input rows, against { $usual }.
slow-batch-operator = That took { $own } over all tasks, against { $usual }.
slow-batch-sink-or-state = { $phase } took { $own }, against { $usual }. This Spark reports no operator times, so it may also be the state.
slow-batch-sink = { $phase } took { $own }, against { $usual }, and the operators do not explain it.
slow-batch-phase = { $phase } took { $own }, against { $usual }.
more-slow-batches = At least { $count } more batches are slow; `staintrace slowest` lists them.
reason-input = a burst of input
reason-updates = state updates in { $operator }
reason-removal = eviction or timeouts (state removal) in { $operator }
reason-commit = the state commit of { $operator }
reason-planning = query planning
reason-offsets = offset handling
reason-sink = the sink or user code
reason-elsewhere = time outside the usual phases
advice-input-burst = Cap the batch with maxOffsetsPerTrigger or maxFilesPerTrigger, or find what sent the burst.
advice-state-updates = Look for a hot key, a slow state function, or a state store that had to be loaded again.
advice-state-removal = Look at the timeout handler, and at how many keys expire at once when the watermark moves.
advice-state-commit = Look at the checkpoint's file system; with RocksDB, try changelog checkpointing.
advice-planning = Planning runs on the driver: look at its garbage collection and its calls to the catalog.
advice-offsets = Look at how quickly the source lists new data, and at the checkpoint's file system.
advice-sink-or-user-code = Look at the destination and at foreachBatch or the UDFs at that time, and at the batch's tasks in the Spark UI.
advice-driver-pause = Look for a pause of the driver at that time, such as garbage collection.
heading-batches-by-phase = Batch duration by phase
zone-with-restarts = { $zone } · a dashed line is a restart
batches-shown = { $shown } of the { $all } batches: each is the slowest that was kept of its stretch.
heading-input-and-processing = Input rate against processing rate
rows-a-second = rows a second
input-outran-processing = Rows came in faster than they were processed.
heading-state-operators = State operators
state-operators-caption = Rows, memory, partitions and stores are the latest batch's; changes are summed over all batches. Times are means for a batch, summed over its tasks (and for each task), so they can exceed addBatch.
heading-operator = Operator
heading-state-rows = Rows
heading-updated = Updated
heading-removed = Removed
heading-dropped = Dropped
heading-update-time = Update
heading-removal-time = Removal
heading-commit-time = Commit
heading-memory = Memory
heading-partitions = Partitions
heading-stores = Stores
heading-rows-in-total = Rows in total
heading-rows-changed = Rows changed
heading-time-over-tasks = Time over all tasks
heading-time-for-each-task = Time for each task
heading-partitions-and-stores = Partitions and stores
heading-runs = Runs
heading-run = Run
heading-start = Start
heading-batches = Batches
heading-failure = Failure
series-input = input
series-processed = processed
series-update = update
series-removal = removal
series-commit = commit
series-rows = rows
series-updated = updated
series-removed = removed
series-dropped = dropped by watermark
series-memory = memory
series-partitions = shuffle partitions
series-stores = state store instances

## Notes on what the data cannot support

note-few-records = Too few timed records ({ $records }) to trust p{ $percentile } and above. A sound p99 needs { $needed }: run { $factor } times as long.
    .spark = Too few batches ({ $records }) to trust p{ $percentile } and above. A sound p99 needs { $needed }.
    .otlp = Too few traces ({ $records }) to trust p{ $percentile } and above. A sound p99 needs { $needed }.
    .openlineage = Too few runs ({ $records }) to trust p{ $percentile } and above. A sound p99 needs { $needed }.
note-sample-more = Or lower sample_interval, but stay under 100 traces a second: the engine writes at most 1,000 in each flush, every 10 s by default, and loses the rest.
note-coarse-clock = The clock ticks every { $tick }, too coarsely for { $stages }: most of their times read as 0. Their means hold, but not their percentiles.
note-truncated = Truncated records: { $records }. They end before the sink, so their latency is too low. Raise stain-trace-max-entries-per-trace.
note-clock-stepped-back = Records in which a clock stepped back: { $records }. Those gaps count as 0.
note-rate-cap = Sampling looks held at its cap of { $rate } records a second, so busy moments are under-represented in the latencies. Raise the sample interval, or stain-trace-max-traces-per-second-per-worker.
note-far-in-time = Records far in time from all the others: { $records }. They count, but the charts over time leave them out.
note-groups-capped = There are more than { $limit } tables or tasks. That many, chosen by a hash of their names, are listed and compared; the job's own figures cover all.
note-warm-up = Batch { $batch } is the first of its run, and so warm-up: it took { $time }, against a typical { $typical }. It counts in the figures.
note-warm-up-alone = Batch { $batch } is the first of its run, and so warm-up: it took { $time }. It counts in the figures.
note-restarted = { $times ->
        [1] The query was restarted.
       *[other] The query was restarted { $times } times.
    }
note-restarted-at = { $times ->
        [1] The query was restarted at { $time }.
       *[other] The query was restarted { $times } times, last at { $time }.
    }
note-restarted-with = { $times ->
        [1] The query was restarted, with batch { $batch }.
       *[other] The query was restarted { $times } times, last with batch { $batch }.
    }
note-restarted-at-with = { $times ->
        [1] The query was restarted at { $time }, with batch { $batch }.
       *[other] The query was restarted { $times } times, last at { $time }, with batch { $batch }.
    }
note-failed-before-any-batch = Query { $query } failed before it finished a batch, with { $error }.
note-overlapping-phases = The phases sum to { $excess } more than the batches took, so some ran side by side. Their figures are whole, but charts and timelines cut them to fit.
note-untimed-runs = Runs that are listed but not timed: { $runs }, the latest being { $latest }. Runs under such a root are in no record.
note-orphan-spans = Spans that do not descend from their root, and are off the critical path: { $count }.
note-rootless-traces = Traces whose root is missing, so that the longest span stands in: { $count }.
note-skewed-spans = Clock skew between hosts: spans that start before their parent, or after it had their answer: { $count }. Each was moved to within its parent, by up to { $distance }. Check the hosts' time sync.
note-repeated-spans = Repeated spans, each counted once: { $count }.

## The summary on the terminal

records-from-jobs = { $records } from { $jobs } in { $files } { $count ->
        [1] file
       *[other] files
    }{ $others ->
        [0] { "" }
       *[other] { " " }({ $others } more passed over)
    }
records-and-filtered = { $records } ({ $filtered } filtered out)
more-stages = and { $count } more { $count ->
        [1] stage
       *[other] stages
    }
    .spark = and { $count } more { $count ->
            [1] phase
           *[other] phases
        }
    .otlp = and { $count } more { $count ->
            [1] span
           *[other] spans
        }
    .openlineage = and { $count } more { $count ->
            [1] step
           *[other] steps
        }
verbose-has-more = { $read }; --verbose prints more.
job-without-records = { CAPITALIZE($job) } · { $files }
folded-stages = { $count } more stages, together under 1%
    .spark = { $count } more phases, together under 1%
    .otlp = { $count } more spans, together under 1%
    .openlineage = { $count } more steps, together under 1%
more-jobs = and { $count } more { $count ->
        [1] job
       *[other] jobs
    }
    .spark = and { $count } more { $count ->
            [1] query
           *[other] queries
        }
    .otlp = and { $count } more { $count ->
            [1] service
           *[other] services
        }
heading-limit = Limit
label-end-to-end = end to end
label-of-tail = in tail
label-example = Example:
label-trace = trace
label-file = file
label-gap = gap
label-between = between
no-long-gap = No gap between two stamps is over { $threshold }.
longest-gaps = The largest gaps over { $threshold }:

## The page

label-max = max
label-mean = mean
label-min = min
label-spent = spent
label-caused = caused
label-a-row = a row
label-the-slowest = slowest
label-the-cause = the cause
label-reads-not-traced = reads not traced
label-typical = typical
label-slow = slow
label-incident = incident in { $stage }
label-first-job = The job to look at first:
    .spark = The query to look at first:
    .otlp = The service to look at first:
heading-end-to-end = End-to-end latency
    .spark = Batch duration
caption-ranking = Caused adds the waits for a stage to its own time. Tail is how much longer it takes in slow records than in typical ones.
    .spark = Tail is how much longer a phase takes in slow batches than in typical ones.
    .otlp = Times are a span's own, on the critical path. Tail is how much longer it takes in slow traces than in typical ones.
    .openlineage = Times are a step's own, on the critical path. Tail is how much longer it takes in slow runs than in typical ones.
caption-slowest = Slowest
caption-typical = Typical
caption-typical-against-slow = Means. Pale: at or below the median. Solid: the { $slow } at or above p{ $percentile }.
window-percentiles = p50 { $median }, p99 { $tail }, max { $max }
chart-heatmap = Records by start time and latency
    .spark = Batches by start time and latency
    .otlp = Traces by start time and latency
    .openlineage = Runs by start time and latency
chart-stage-histogram = Records by time in { $stage }
    .spark = Batches by time in { $stage }
    .otlp = Traces by time in { $stage }
    .openlineage = Runs by time in { $stage }
chart-timeline = The stages of one record
    .spark = The phases of one batch
    .otlp = The spans of one trace
    .openlineage = The steps of one run
chart-percentiles-over-time = p50 and p99 over time
chart-stages-over-time = Mean stage times over time
    .spark = Mean phase times over time
    .otlp = Mean span times over time
    .openlineage = Mean step times over time
chart-histogram = Records by latency
    .spark = Batches by latency
    .otlp = Traces by latency
    .openlineage = Runs by latency
chart-percentiles = Latency by percentile
chart-typical-against-slow = Stage times of typical and slow records
    .spark = Phase times of typical and slow batches
    .otlp = Span times of typical and slow traces
    .openlineage = Step times of typical and slow runs
heading-jobs = Jobs
    .spark = Queries
    .otlp = Services
heading-tables = Tables
    .spark = Runs
    .otlp = Root spans
    .openlineage = Namespaces
heading-table = Table
    .spark = Run
    .otlp = Root span
    .openlineage = Namespace
heading-sink-tasks = Sink tasks
heading-task = Task
heading-meaning = Id and worker
heading-record-count = Records
    .spark = Batches
    .otlp = Traces
    .openlineage = Runs
heading-error-count = Errors
listing-cut = The { $shown } of { $all } with the highest p99. The JSON output has them all.
listing-whole = { $all } in all.
listing-by-tail = The highest p99 first.
listing-by-urgency = Any that failed as a whole first, then the highest p99.
    .spark = Those with findings first.
listing-culprit-first = What a finding blames first, then the highest p99.
listing-own-work = Own work is the mean time of a record without its waits, with the whole of any batch that it was written in. The percentiles are end to end.
heading-own-work = Own work
label-culprit = culprit
label-some-failed = some failed
label-failed = failed
heading-failures = Failures
more-failures = And { $count } more, marked in the list below.
fact-files = Files read
fact-summaries = Of which summaries
fact-size = Size
fact-lines = Lines
fact-filtered = Filtered out
fact-pruned = Directories pruned
fact-damaged = Damaged and skipped
fact-repeats = Repeats left out
fact-other-kinds = Of other kinds
heading-all-jobs = All jobs
    .spark = All queries
    .otlp = All services
heading-job = Job
    .spark = Query
    .otlp = Service
label-what-to-try = What to try:
label-pipeline = The pipeline
label-all-jobs = all jobs
    .spark = all queries
    .otlp = all services
heading-ranking = Bottleneck ranking
heading-stages = Stages
    .spark = Phases
    .otlp = Spans
    .openlineage = Steps
heading-stage = Stage
    .spark = Phase
    .otlp = Span
    .openlineage = Step
heading-spent = Spent
heading-caused = Caused
heading-tail = Tail
heading-mean = Mean
heading-max = Max
label-unlisted-stages = Smaller stages not listed:
    .spark = Smaller phases not listed:
    .otlp = Smaller spans not listed:
    .openlineage = Smaller steps not listed:
no-room-for-charts = To stay small, the page has charts only for the jobs with the highest p99. For this job's, run the report again with
    .spark = To stay small, the page has charts only for the queries with the highest p99. For this query's, run the report again with
    .otlp = To stay small, the page has charts only for the services with the highest p99. For this service's, run the report again with
heading-findings = Findings
link-chart = See the chart
link-table = See the table
link-selection = See the records
    .spark = See the batches
    .otlp = See the traces
    .openlineage = See the runs
heading-heatmap = Latency over time
hint-heatmap = Click or drag to see the records. Or move with the arrow keys, widen with Shift, open with Enter and cancel with Escape.
    .spark = Click or drag to see the batches. Or move with the arrow keys, widen with Shift, open with Enter and cancel with Escape.
    .otlp = Click or drag to see the traces. Or move with the arrow keys, widen with Shift, open with Enter and cancel with Escape.
    .openlineage = Click or drag to see the runs. Or move with the arrow keys, widen with Shift, open with Enter and cancel with Escape.
label-in-a-cell = in a cell
label-heatmap = Heatmap
heading-percentiles-over-time = Percentiles over time
heading-stages-over-time = Mean stage time
    .spark = Mean phase time
    .otlp = Mean span time
    .openlineage = Mean step time
heading-histogram = Records by latency
    .spark = Batches by latency
    .otlp = Traces by latency
    .openlineage = Runs by latency
heading-percentiles = Latency by percentile
heading-stage-histograms = Records by time in each stage
    .spark = Batches by time in each phase
    .otlp = Traces by time in each span
    .openlineage = Runs by time in each step
heading-typical-against-slow = Slow against typical records
    .spark = Slow against typical batches
    .otlp = Slow against typical traces
    .openlineage = Slow against typical runs
label-sections = Sections
heading-verdict = Verdict
link-lineage = Lineage
link-records = Records
    .spark = Batches
    .otlp = Traces
    .openlineage = Runs
heading-stamps = Stamps
heading-input = Input
label-dark = Dark
input-was-damaged = Some of the input was damaged and skipped.
heading-stamp = Stamp
heading-component = Component
heading-ends-stage = Ends stage
heading-code = Code
heading-count = Count
label-not-listed = Not listed:
heading-command = To make this report again

## The chart beside a finding: what it measures, and the names of its bars

measure-lanes = Lanes
measure-backlog = Unread offsets or files
measure-rate-of-a-lane = Rows a second in a lane
measure-time-to-write = Time to write a row
measure-rows-waiting = Rows waiting in a lane
measure-mean-in-stage = Mean time in { $stage }
measure-time-in-stage = Time in { $stage }
measure-clock-offset = How far the clock is off
measure-over-all-tasks = { CAPITALIZE($work) }, over all tasks
measure-median-batch = Median batch duration
measure-state-rows = Rows of state
measure-time-in-a-batch = Median time in a batch
bar-other-tables = other tables
bar-other-tasks = other tasks
bar-usual-lane = a usual lane
bar-even-share = an even share
bar-idle = idle
bar-reading = reading
bar-quickest-sink = the quickest sink
bar-meanwhile = meanwhile
bar-otherwise = otherwise
bar-backlog-before = before
bar-backlog-now = now
measure-job-time = The job's time
bar-lost = lost
bar-moving = moving rows
bar-first-quarter = first quarter
bar-last-quarter = last quarter
bar-at-the-start = at the start
bar-at-the-end = at the end
bar-in-a-stall = in a stall
bar-median = median
bar-its-producer = its producer
bar-failed = failed
bar-sound = not failed
bar-batch = batch { $batch }
bar-typical-batch = a typical batch
bar-removal-in-a-task = removal, in a task
