### 与 en.ftl 的消息和参数一一对应。

## SeaTunnel 作业的组成部分

the-source = 数据源
the-transform = 转换
the-sink = 写入端
the-rate-limit = 限速
the-source-or-transform = 数据源或转换
something-else = 其他环节
lane = 通道 { $name }
lane-of-pipeline = 管道 { $pipeline } 的{ $lane }
lanes-on-worker = { $others ->
        [0] 节点 { $worker } 上的{ $lane }
       *[other] 节点 { $worker }（{ $lane } 及另外 { $others } 个通道）
    }
rate = { $rate } 行/秒

## 以每秒行数表述的结论

headline = { $lead }，受限于{ $limit }。
headline-with-key = { $lead }，受限于{ $limit }；首先可调整 { $key }。
headline-with-finding = { $lead }，受限于{ $limit }：{ $finding }。
headline-with-finding-and-key = { $lead }，受限于{ $limit }：{ $finding }；首先可调整 { $key }。
headline-with-other-finding = { $lead }，受限于{ $limit }；此外，{ $finding }。
headline-without-limit = { $lead }；凭这些文件无法判断限制因素。
headline-of-state = { $state }：{ $finding }。
headline-without-counts = { $state }；这些文件中没有行数，因此无法判断更多。
headline-of-config = 仅从配置看，{ $fault }。
headline-of-config-with-key = 仅从配置看，首先应尝试调整 { $key }。
headline-of-plain-config = 配置中没有已知会拖慢作业或被忽略的配置项。
config-cannot-tell = 配置看不出作业在等待什么。客户端日志或 staintrace record 可以。
lanes-get-no-split = { $lanes } 个通道中只有 { $working } 个会分到分片
key-is-misspelt = { $plugin }中的 { $written } 不起作用，应为 { $key }
key-is-misplaced = { $plugin }中的 { $written } 放在该位置不起作用
key-is-ignored = { $plugin }在此配置下会忽略 { $written }
state-and-rate = { $state }，{ $rate } 行/秒
state-and-two-rates = { $state }，每秒读取 { $rate } 行、写入 { $written } 行
state-moving = 自 { $since } 起持续运行
state-finished = 已于 { $time } 完成
state-canceled = 已于 { $time } 取消
state-failed = 已于 { $time } 失败
state-ended = 已于 { $time } 结束，日志未说明结果
state-stuck = 自 { $since } 起卡住
state-quiet = 自 { $since } 起空闲或卡住
state-never-started = 自 { $since } 提交以来尚未开始
state-out-of-reach = 自 { $time } 起客户端无法连接，服务器可能已宕机
state-traces-end = 追踪至 { $time }
state-one-reply = 在 { $time } 仍在运行
state-submitted = 已于 { $time } 提交
state-unknown = 状态未知
time-or-earlier = { $time } 或更早
unknown-time = 未记录的时间
no-row-yet = 尚未读取任何行
rows-read-and-written = 共读取 { $read } 行、写入 { $written } 行，文件涵盖 { $time }。
rate-while-moving = 总体为 { $rate } 行/秒，数据流动期间为 { $moving } 行/秒。
time-by-use = 时间用于{ $uses }。
use-and-share = { $use }（{ $share }）
use-starting = 等待第一行
use-read = 读取
use-idle = 等待数据
use-limiter = 限速
use-transform = 转换
use-blocked = 等待队列空位
use-write = 写入
use-down = 故障与重启
use-unseen = 这些文件看不到的事项
neither-waits = 队列中平均有 { $rows } 行在等待，即半满，两端都没有明显地等待另一端。
checkpoints-unseen = 写入端花在检查点上的时间计为写入；这些文件无法区分二者。
the-cores = CPU
use-checkpoint = 检查点
use-gc = 垃圾回收
the-named-transform = 转换 { $name }
subject-does = { $subject }{ $doing }
doing-request = 在等待 { $peer } 响应 { $request }
doing-fetch = 在等待 { $peer } 发送更多数据
doing-network = 在 { $call } 中等待网络
doing-lock = 在 { $call } 中等待锁或其他线程
doing-sleep = 在 { $call } 中休眠
doing-cpu = 在 { $call } 中占用 CPU
doing-poll = 在 { $call } 中等待数据
doing-poll-peer = 在等待 { $peer } 的数据
doing-poll-changes = 在等待数据库的变更
doing-snapshot = 在等待快照的下一个分片
doing-opens-files = 在 { $call } 中打开新文件
doing-debeziums-queue = 在等待快照数据从 Debezium 的队列中被取走
doing-reads-snapshot = 在读取快照
doing-no-split = 没有可读取的分片
doing-blocked = 没有从已满的队列中取走数据
doing-shuffle = 经由 shuffle 获得数据，在等待其 Hazelcast 队列
doing-in-shared-thread = { $doing }（该线程也可能属于其他作业）
jvm-collects = JVM 有 { $share } 的时间在回收垃圾
limit-doing = { $subject }，它有 { $share } 的时间{ $doing }
limit-gc = 堆内存：JVM 有 { $share } 的时间在回收垃圾
limit-cpu = CPU：{ $cores } 个核心已全部占满，{ $share } 的时间用于 { $name }
limit-checkpoint = 检查点，它占用了 { $share } 的时间
headline-standing = { $state }，已持续 { $length }：{ $doing }。
headline-idle = { $state }：已读完现有的全部数据。
headline-keeps-up = { $lead }，能跟上输入。
headline-kept-up = { $lead }；此前能跟上输入。
headline-with-glimpse = { $lead }，{ $doing }；这些采样无法判断其瓶颈。
state-idle = 自 { $since } 起空闲
state-moving-at = 在 { $time } 正在运行
state-threads-gone = 运行至其线程在 { $time } 之后结束
threads-idle = 在采样中，它的所有线程都处于空闲状态。
one-dump-frame = 所在位置为 { $frame }。单次转储无法说明持续多久，因此不给出时间占比。
samples-show-calls = 在 { $time } 内的 { $samples } 次采样中，数据在等待 { $calls }。
jvm-load = JVM 使用了 { $cores } 个核心中的 { $busy } 个，垃圾回收使其停顿了 { $gc } 的时间。
jvm-cores = JVM 使用了 { $cores } 个核中的 { $busy } 个。
dumps-have-no-cpu = 这些转储没有 CPU 时间，因此看不到垃圾回收，也无法区分一次长调用与多次短调用。
heap-stays-full = { $most } 的堆中至少有 { $least } 始终被占用。
lag-messages = 消费者{ $when ->
        [once] 一度
       *[lately] 当时
    }落后 { $messages } 条消息。
lag-time = { $when ->
        [once] 变更一度
       *[lately] 最近的变更
    }在产生 { $time } 后被读取。
lag-snapshot = 读取端{ $when ->
        [once] 一度
       *[lately] 当时仍
    }在读取快照。
checkpoint-phases = 一次典型的检查点需要 { $reach } 到达写入端，在写入端耗时 { $sinks }，提交耗时 { $commit }。
server-is-shared = 另有 { $jobs } 个作业共用该 JVM 的核心和堆。
note-agent-problem = 代理未能完成全部工作：{ $problem }
advice-gc = 在服务器的 jvm_options 中用 -Xmx 调大堆内存，或减小读取量和批次。增加通道只会更糟。
advice-restarts = 作业曾失败并重启。请在服务器日志中查找异常。
advice-checkpoint-interval = 将 checkpoint.interval（{ $present }）调高到 { $suggested }。在检查点提交的写入端会更晚看到数据，重启时重做的也更多。
advice-keeps-up = 无需改动。
advice-record-longer = 请多采样：staintrace record 会采样 30 秒。
advice-stuck-before-the-sink = 请查明它为何自 { $start } 起一直没有结束：慢查询、锁、失效的连接，或已停止的读取器。调整参数没有帮助。
advice-stall-anywhere = 请在数据源、目标端和工作节点的日志中查看 { $start } 发生了什么。
if-no-checkpoints = 若不在检查点上花费时间
if-no-collections = 若没有垃圾回收停顿
heading-calls = 调用
heading-rates = 每秒行数
caption-calls = 决定速度的线程在采样时正在做什么。下方是各部分所有非空闲线程的火焰图：帧的宽度表示采样数，其下方是它调用的帧。
heading-call = 调用
heading-call-share = 时间
heading-call-use = 用途
heading-call-waits = 等待
waits-on-network = 网络
waits-on-lock = 锁或线程
waits-on-sleep = 休眠
waits-on-nothing = 无：占用 CPU
heading-flame = { $part }：{ $samples } 个调用栈
traces-hide-the-end = 追踪无法显示作业随后是继续、完成还是卡住；客户端日志可以。
the-job = 作业
limit-source = 数据源，作业的其余部分都跟得上
limit-source-or-transform = 数据源或转换，写入端跟得上
limit-backed-up-sink = 写入端，其队列已积压
limit-busy = { $part }，它有 { $busy } 的时间处于忙碌状态
limit-seen-limiter = 限速，数据源有 { $share } 的时间在等待它
limit-rows-a-lane = 每通道 { $rows } 行/秒的限速
rows-in-time = 共读取 { $read } 行，文件涵盖 { $time }。
no-queue = 数据未经过队列。
queue-backed-up = 队列中平均有 { $rows } 行在等待，数据源因此受阻。
queue-empty = 队列几乎总是空的，因此其后没有环节阻塞数据。
queue-keeps-up = 队列中平均只有 { $rows } 行在等待，因此其后没有环节长时间阻塞数据。
transform-busy = 转换每行耗时 { $time }，占其线程时间的 { $busy }。
transform-unseen = 转换太快，这些样本无法测出其耗时。
no-limiter-waits = 数据源没有受到限速：时间花在它自身的读取上。
stream-idle-or-behind = 对流作业而言，这些文件无法区分数据源是没有更多数据，还是已经落后或停止。
cap-hides-lanes = 追踪数上限使部分通道不可见或只有部分可见，因此追踪遗漏了一些行，速率为估计值；请调大 { $key }。
restarted = 作业重启过 { $times } 次；重复读取的行会重复计数。
log-backed-up = 已读取而未写入的行保持在约 { $rows } 行，相当于 { $lanes } 个通道的队列已满。
log-keeps-up = 数据几乎一读取就被写入。
log-keeps-up-with-one-sink = 数据几乎一读取就被写入。若作业有多个写入端，日志只统计其中一个。
log-has-only-totals = 其中没有作业运行期间的进度表，因此看不出数据是否在等待写入端；请调小 print-job-metrics-info-interval。
log-has-several-sinks = 作业有多个写入端，而日志只统计其中一个，其他写入端可能积压而不可见。
log-counts-diverge = 读取与写入的行数之差超过了队列容量，可能是转换过滤了数据，或存在多个写入端。
log-cannot-tell = 日志无法区分数据源与转换，也无法对单个通道、表或行计时；追踪文件可以。
log-lanes-with-room = 其余 { $lanes } 个通道处于空闲、已完成或更快。
log-cannot-show = 日志无法对单个通道、表或行计时；追踪文件可以。
filtered = 以上仅针对筛选后保留的记录；作业的限制因素可能在其他记录中。
rates-unknown = 每秒行数未知：这些追踪 ID 不含行号，或摘要保存时未包含行号。诊断仅依据延迟，因此看不出数据源是否缓慢。

## 依据速率的发现

title-skew = 分片倾斜
title-idle-lanes = 空闲通道
title-slow-sink = 慢写入端
title-slow-start = 启动缓慢
title-outage = 中断
title-lost-time = 损失的时间
title-idle-end = 结束前空等
straggler = { $who } 比其他通道慢 { $ratio } 倍
straggler-in-stream = { $who } 跟不上，而其他通道都跟得上
straggler-evidence = 启动之后它每秒处理 { $slow } 行，而一般通道为 { $usual } 行。其写入端是任务 { $task }。
skew = { $lane } 分到了 { $share } 的行
skew-evidence = 它读取了 { $rows } 行，而 { $lanes } 个通道均分应为 { $even } 行。
idle-lanes = { $lanes } 个通道中只有 { $used } 个在读取数据
idle-lanes-evidence = 每 { $interval } 行采样一行，而其他通道没有留下任何追踪。
idle-lanes-by-config = 据其配置，数据源只生成 { $splits } 个分片，而每个分片只由一个通道读取。
slow-table = 表 { $table } 比其他表慢 { $ratio } 倍
slow-table-evidence = 一个通道每秒处理该表 { $slow } 行，其他表为 { $usual } 行。因此多用了约 { $lost }。
costly-table-evidence = 写入该表的一行需要 { $slow }，其他表为 { $usual }。两者之差占写入端时间的 { $share }。
slow-sink = { $sink }（共 { $sinks } 个写入端）阻塞了数据源
slow-sink-evidence = 每个通道平均有 { $queued } 行在等待它，而最快的写入端只有 { $others } 行。
stalled = { $part }从 { $start } 起停顿了 { $length }
slowed = { $part }从 { $start } 起的 { $length } 内慢了 { $ratio } 倍
slowed-for-good = { $part }从 { $start } 起直到结束慢了 { $ratio } 倍
stall-evidence = 它影响了 { $lanes } 个通道；其间最慢的通道每秒处理 { $slow } 行，平时为 { $usual } 行。
lost-share = 共损失 { $lost }，占作业时间的 { $share }。
no-first-row = { $length } 内没有读取任何行
late-first-row = { $length } 之后才读到第一行
was-down = 作业中断了 { $count } 次，最长的一次从 { $start } 起持续 { $length }
began-again = { $down }，随后从第一行重新开始，重复了 { $rows } 行
idle-end = 从 { $start } 起的最后 { $length } 内没有数据流动
stands-at-the-sink = { $length } 内没有数据流动，队列在等待写入端
stands-still = { $length } 内没有数据流动，也未见有数据在等待写入端
rate-drift = 作业持续变慢，结束时比开始时慢 { $ratio } 倍
rate-drift-evidence = 一个通道在前四分之一时间内每秒处理 { $first } 行，在最后四分之一时间内为 { $last } 行。
sink-in-config = 配置中的第 { $place } 个写入端（{ $plugin }）

## 建议

now-value = 当前为 { $value }
now-default = 当前为默认值 { $value }
now-unset = 当前未设置
now-misspelt = 当前未设置：{ $name } 不起作用
now-unknown = 当前值未知
advice-give-config = 请用 --job-config 提供作业配置，以得到要修改的配置项及其取值。
advice-record = 请在作业运行时于服务器上执行 staintrace record，以查看时间花在哪个调用上。
advice-full-machine = 作业已让机器满负荷地做有效工作，调整配置不会明显提速。增加核心或工作节点才会。
advice-gain = 此后行的处理速度最多可达原来的 { $gain } 倍。
the-named-source = { $plugin } 数据源
the-named-sink = { $plugin } 写入端
source-in-config = 配置中的第 { $place } 个数据源（{ $plugin }）
advice-larger = 请将 { $plugin }的 { $key }（{ $present }）调大到 { $suggested }：{ $reason }。
so-many-rows = { $count ->
       *[other] { $rows } 行
    }
reason-fetch = 它每读取 { $amount }就要往返一次
reason-batch = 它每写入 { $amount }就要往返一次
reason-split = 它每 { $amount }就要开始一个新分片并另行查询
reason-file = 它每 { $amount }就要新建一个文件
reason-may-be-small = 若它远小于该值，时间就花在了往返上
cost-memory = 每个通道将在内存中保留这么多数据。
cost-memory-and-latency = 每个通道将在内存中保留这么多数据，每行等待批次的时间也更长。
cost-replay = 重启时最多会重做这么多行。
cost-larger-files = 文件会更少、更大。
cost-larger-statements = 出错时只能定位到批次，而非具体的行。
cost-lanes = 每个通道都要占用自己的连接和内存。
advice-smaller = 请将 { $plugin }的 { $key }（{ $present }）调小到 { $suggested }：每个通道都在堆内存中保留这么多行。往返次数会因此增加。
advice-leaner = 同时把 { $key } 降到 { $suggested }，因为每个通道各自持有一批数据。
advice-pause = 请将 { $key }（当前为 { $present }）设为 0：写入端每写一行就休眠这么多毫秒。
rows-take = { $plugin }每行耗时 { $time }，往返开销不足以解释
waits-for-its-database = { $plugin }主要在等待数据库
advice-index-the-key = 其语句必须逐行查找：请为 WHERE 中的列建立索引。
advice-index-these = 其语句必须逐行查找：请为 WHERE 中的 { $columns } 建立索引。
advice-triggers = 请检查其目标表：是否有不走索引的触发器或外键，以及多余的索引。
advice-plan = 请检查其查询中是否有逐行执行的视图、连接或函数，并为它查找的列建立索引。
run-for-locks = 在 { $database } 中，以下语句可查看谁在等待谁：
run-for-plan = 在 { $database } 中，以下语句可查看执行计划：
run-for-indexes = 在 { $database } 中，以下语句可列出该表的索引和触发器：
run-for-columns = 在 { $database } 中，以下语句可列出不能为 NULL 的列：
advice-filter = 请把过滤条件移到数据源的查询中：转换丢弃了 { $dropped } 的行，而这些行都已被读取。
filter-stays = 转换保持不变，因此到达的行相同；过滤改由数据库完成。
filter-may-differ = 请同时保留转换，并确认数据库对 NULL、大小写和日期的处理与它一致。
advice-json-path = 请在数据源的查询中直接取出字段，并去掉 JsonPath：它每取一列都要重新解析整个文档。
advice-transform-waits = 请用缓存或数据源查询中的连接来减少{ $transform }的等待：它逐行执行，每行都要等待一次。
advice-fewer-partitions = 如果读取这些文件的程序允许，请让{ $plugin }的 partition_by 使用更少或更粗的列。每个通道为这些列的每种取值组合各打开一个文件，每次检查点之后以及每写满 batch_size 行还会重新打开。
advice-shuffle = 请为每张表配置单独的数据源和写入端。共用一个数据源时，每一行都要经过 shuffle，它比两端都慢。
advice-kafka-stops = 请升级到 SeaTunnel 2.3.9 或更高版本。2.3.8 的 Kafka 数据源读到启动时的位点就会停止，流作业也不例外，调整配置无济于事。
advice-resume = 为使重启后能从中断处继续，请将 checkpoint.interval 设为 { $suggested }；每个检查点都会刷写一次写入端。
advice-resume-in-splits = 检查点还要等分片读完。
advice-respell = 请把 { $plugin }中不起作用的 { $written } 改为 { $key }。
advice-likewise = 请对配置中 { $block } 块的第 { $number } 个插件作同样的修改。
advice-move-key = 请把{ $plugin }的 { $key } 移入 { $block }，它只在那里生效。
value-not-read = 文件未给出 { $key } 的值，因此未作判断。
advice-check-lag = 请检查数据源之前是否有数据积压，例如消费组的延迟或尚未完成的快照。只有存在积压时，调优才有帮助。
advice-transform = 请把{ $transform }的工作移到数据源的查询中，或降低其开销：它逐行执行，每行一次。
advice-rate-limit = 若数据库还能承受，请将 { $key }（当前为 { $present }）调大到 { $suggested } 或将其删除：每个通道都受该值限制。
advice-seen-rate-limit = 若数据库还能承受，请调大或删除作业 env 中的 read_limit.rows_per_second（或 read_limit.bytes_per_second）。
advice-variable-rate-limit = 请调大由变量设置的 { $key }：速率如此均匀，只可能是限速所致。
advice-hidden-rate-limit = 请检查作业的 env 中是否有 read_limit.rows_per_second：每个通道都均匀地保持 { $rate } 行/秒，像是限速所致。
advice-rewriting = 请在 { $plugin }的 url 中加上 { $key }=true（{ $present }）：否则驱动会把批次中的每一行作为单独的语句发送。
advice-parallelism = 请将 parallelism（{ $present }）调大到 { $suggested }，以同时处理更多的行。
advice-one-reader = 请保持通道数不变：{ $plugin }只用一个通道读取，第二个通道要么读不到数据，要么导致作业失败。如需同时读取更多数据，请把数据分给多个作业。
advice-one-query = 请保持查询为单个分片：它含有排序、行数限制或分片上下界，或者依赖当前时间或变量，分片后得到的行可能不同。
advice-query-ending = 请去掉查询末尾的分号或注释：引擎在分片或过滤时会把它嵌入另一个查询。
advice-server-ids = 要使用 { $lanes } 个通道，请先为 server-id 设置同样多个、且未被该 MySQL 的其他读取方使用的 ID 范围：ID 不足时作业会失败。
advice-split-table-by-key = 请将数据源的 partition_column 设为写入端的主键 { $column }，使同一个键的行留在同一个通道。
column-of-the-key = 该列必须属于写入端用来替换行的键，这样同一个键的行才能保持顺序。如果该键没有数值列，可选它的文本列。
key-in-one-split = 写入端同一个键的各行必须来自数据源的同一个分区、文件或同一行，否则多个通道会改变保留的是哪一行。
advice-one-order = 只有 partition_column 属于写入端的键时才可增加通道：写入端对每个键只保留一行，多个通道会改变保留的是哪一行。
advice-no-safe-key = 在此情形下，没有已知的配置项能在不改变结果的前提下加快{ $part }。
advice-one-file = 请保持通道数不变：{ $plugin }自行命名文件，两个通道可能写入同一个文件。
advice-partition-column = 请设置数据源的 partition_column（{ $present }）：否则查询只有一个分片。请选择分布均匀且不含 NULL 的数值列，该列为 NULL 的行不会被读取。
advice-partition-by-key = 如果写入端的主键 { $column } 是整数或文本，请将数据源的 partition_column（{ $present }）设为它：否则查询只有一个分片。
advice-partition-num = 请将数据源的 partition_num（{ $present }）调大到 { $suggested }：每个分片只由一个通道读取。
advice-fewer-splits = 请将数据源的 partition_num（{ $present }）调小到 { $suggested }：时间花在了启动每个分片的查询上，而每次都可能全表扫描。各通道的行数可能因此不均。
splits-need-a-key = 只有带主键或唯一索引、且行数多于 split.size 的表才会被分片。
splits-need-a-snapshot = 这只能加快快照阶段：之后只有一个通道读取变更。
splits-need-data = 要让 { $lanes } 个通道都读取，{ $plugin }需要同样多的分区或文件。
splits-need-values = 请选择至少有 { $lanes } 个分布均匀的取值且不含 NULL 的 partition_column：每个分片是它的一段，只由一个通道读取。
reason-skew = 分片按 partition_column 等宽划分，而其中一段包含了大部分行。
advice-splits-of-any-source = 请让数据源生成至少 { $lanes } 个分片（JDBC 用 partition_column 和 partition_num）：每个分片只由一个通道读取。
advice-skew-of-any-source = 请让数据均匀分布到各分片：对 JDBC，可改用取值分布均匀且不含 NULL 的 partition_column，或调大 partition_num。
advice-straggler = 请检查{ $who }：其所在节点（CPU、垃圾回收、网络），以及它的数据在目标端遇到了什么，例如热点分区。
advice-slow-worker = 请把{ $who }移到离数据库更近的地方，或将其移出集群：其他节点做同样的工作更快。请先检查它的网络，再检查 CPU。
advice-slow-table-in-sink = 请检查目标端的表 { $table } 是否有不走索引的触发器或查找，或把它拆到单独的作业中。
advice-slow-table-in-source = 请检查数据源如何读取表 { $table }（视图、宽行），或把它拆到单独的作业中。
advice-slow-sink = 请加快{ $sink }，或把它拆到单独的作业中：每一行都要送到所有写入端，因此其他写入端都在等它。
advice-stall-in-sink = 请在目标端的日志中查找 { $start } 前后的锁、故障切换或备份。
advice-stall-in-source = 请在数据源数据库和各节点的日志中查找 { $start } 发生了什么。
advice-first-query = 请为数据源查询中排序、连接或查找的列建立索引：这些必须先完成，才会返回第一行。
advice-first-query-or-slots = 查看数据源查询的执行计划，并在服务器日志中确认作业是否在等待空闲 slot。
advice-outage = 在服务器日志中查找 { $start } 导致作业失败的原因。
advice-idle-end = 在服务器日志中查看 { $start } 之后作业在做什么：写入端的最后一次提交，或数据源没有再查到数据的查询。
advice-stuck = 请在目标端找出自 { $start } 起持有锁的会话并将其结束。若没有，则是连接已失效。调整配置无济于事。
advice-quiet = 检查数据源之前是否有数据在等待（如消费者组的延迟），或其查询是否仍在执行。若有数据在等待，说明读取端已卡住。
advice-quiet-at-either-end = 这些计数看不出队列的情况。请检查数据源之前是否有数据在等待，以及目标端是否有自 { $start } 起未释放的锁。
advice-failed-job = 阅读导致作业失败的异常：位于客户端日志末尾，或响应的 errorMsg 中。
advice-ask-again = 请再提供一分钟后的一次计数（例如另一份 job-info 响应）：仅凭一次计数无法判断作业是否仍在推进。
advice-read-the-servers-log = 在服务器日志中查看作业的结局，例如 OutOfMemoryError。
advice-drift-in-sink = 查找随目标表增长的开销：内存中放不下的索引，或没有索引的查找。
advice-drift-in-source = 查找随作业推进而增长的开销：使用 OFFSET 分页的查询，或逐渐占满的堆。
advice-checkpoint-timeout = 请将 checkpoint.timeout（{ $present }）调大到 { $suggested }：{ $reason }。
checkpoint-expired = 日志显示有检查点在完成之前超时
checkpoint-at-risk = 检查点要排在队列中的数据之后，而这些数据最长需要 { $wait }

## 假设分析

if-source-lifted = 若数据源更快
if-transform-lifted = 若转换更快
if-sink-lifted = 若写入端更快
if-rate-limit-lifted = 若取消限速
if-limit-lifted = 若解除该限制
if-lanes-even = 若各通道均衡
if-all-lanes-read = 若 { $lanes } 个通道全部读取
if-lanes-as-fast = 若每个通道都与一般通道一样快
if-table-as-fast = 若表 { $table } 与其他表一样快
if-no-stall = 若没有这次停顿
if-no-time-lost = 若没有这段损失的时间
if-no-drift = 若始终保持最初的速度
what-if = { $estimate ->
    [at-most] { $change }：至多 { $rate } 行/秒（{ $gain } 倍），届时{ $next }将成为限制。文件无法显示是否有其他环节更早成为限制。
    [more-lanes] { $change }：若数据库对每个通道的速度不变，最高可达 { $rate } 行/秒（{ $gain } 倍）；仍受限于{ $next }。
   *[about] { $change }：约 { $rate } 行/秒（{ $gain } 倍），届时受限于{ $next }。
    }

## 标题与标签

heading-advice = 其他建议
heading-what-if = 还能多快
label-the-job = 作业
label-restart = 重启
label-checkpoint = 检查点
label-rates-up-to = 每秒行数，最高 { $highest }
story-is-inferred = 颜色是按每个通道的整体情况推断的；staintrace record 可以实测。
hint-story = 点击或拖动以查看某段时间；也可用方向键、Shift 和 Enter。
heading-story = 作业时间线
heading-part = 组件
heading-busy = 忙碌
heading-mostly = 主要用于
heading-lane = 通道
heading-rows = 行数
heading-rate = 行/秒
heading-queued = 排队行数
label-limit = 限制所在
label-busy = 忙碌
label-full = 积压
label-not-seen = 不可见
label-rows-queued = { $count ->
       *[other] { $rows } 行
    }
label-row-time = 每行 { $time }
label-log-only = 无追踪 · { $time }
label-no-traces = 无追踪
more-lanes = 未显示的通道：{ $count } 个。JSON 输出包含全部。

## 各类输入定义的阶段

verbatim = { $text }
stage-name-dispatch =
    .staintrace = 分发
stage-name-transform =
    .staintrace = 转换
stage-name-enqueue =
    .staintrace = 入队
stage-name-queue =
    .staintrace = 队列
stage-name-sink =
    .staintrace = 写入端
stage-name-source_read_end =
    .staintrace = 读取
stage-name-flow_control_audit_start =
    .staintrace = 限速前
stage-name-flow_control_audit_end =
    .staintrace = 限速等待
stage-name-source_emit =
    .staintrace = 发出
stage-name-sink_write_start =
    .staintrace = 等待成批
stage-name-sink_write_end =
    .staintrace = 整批写入
stage-name-latestOffset =
    .spark = 获取偏移量（latestOffset）
stage-name-walCommit =
    .spark = 写预写日志（walCommit）
stage-name-getBatch =
    .spark = 获取批次（getBatch）
stage-name-queryPlanning =
    .spark = 查询规划（queryPlanning）
stage-name-addBatch =
    .spark = 执行批次（addBatch）
stage-name-commitOffsets =
    .spark = 提交偏移量（commitOffsets）
stage-name-other =
    .spark = 其他

## 单条记录与页面脚本

# 记录浏览

explorer-title = 记录
    .spark = 批次
    .otlp = 链路
    .openlineage = 运行
explorer-holds-all = 本页包含全部 { $total } 条记录。
    .spark = 本页包含全部 { $total } 个批次。
    .otlp = 本页包含全部 { $total } 条链路。
    .openlineage = 本页包含全部 { $total } 次运行。
explorer-holds-some = 本页包含 { $total } 条记录中的 { $held } 条：{ $examples } 条是示例或各作业、表、任务、时段中最慢的记录，另有 { $sampled } 条是从各作业中均匀抽取的样本。
    .spark = 本页包含 { $total } 个批次中的 { $held } 个：{ $examples } 个是示例或各查询、运行、时段中最慢的批次，另有 { $sampled } 个是从各查询中均匀抽取的样本。
    .otlp = 本页包含 { $total } 条链路中的 { $held } 条：{ $examples } 条是示例或各服务、根 Span、时段中最慢的链路，另有 { $sampled } 条是从各服务中均匀抽取的样本。
    .openlineage = 本页包含 { $total } 次运行中的 { $held } 次：{ $examples } 次是示例或各作业、命名空间、时段中最慢的运行，另有 { $sampled } 次是从各作业中均匀抽取的样本。
explorer-filters = 筛选
explorer-trace-id = 追踪 ID
explorer-component = 组件
explorer-keyword = 关键词
explorer-minimum-gap = 最小间隔（ms）
    .spark = 最小阶段耗时（ms）
    .otlp = 最小 Span 耗时（ms）
    .openlineage = 最小步骤耗时（ms）
explorer-order = 排序
explorer-slowest-first = 最慢优先
explorer-quickest-first = 最快优先
explorer-earliest-first = 最早优先
explorer-latest-first = 最晚的在前
explorer-clear = 清除筛选
explorer-matching = 匹配的记录
    .spark = 匹配的批次
    .otlp = 匹配的链路
    .openlineage = 匹配的运行
explorer-needs-script = 记录浏览、排序和搜索功能需要启用 JavaScript。
    .spark = 批次浏览、排序和搜索功能需要启用 JavaScript。
    .otlp = 链路浏览、排序和搜索功能需要启用 JavaScript。
    .openlineage = 运行浏览、排序和搜索功能需要启用 JavaScript。

# 页面内嵌所有以 script- 开头的消息

script-all = 全部
script-search = 搜索
script-search-in = 搜索：{ $title }
script-rows-found = { $all } 个中有 { $found } 个匹配。
script-matching = 匹配：{ $count } 条
script-matching-of = 匹配：{ $total } 条中的 { $count } 条，其余不在本页。
script-job-coverage = 其中 { $job }：{ $held } / { $total }。
script-nothing-matches = 本页没有匹配项。
script-widen = 去掉“{ $filter }”（{ $count }）
script-remove-filter = 移除筛选条件：{ $filter }
script-filter-started = 开始于 { $time }
script-filter-latency = 耗时 { $time }
script-filter-stage = 阶段 { $stage }
script-filter-began = 于 { $time } 进入{ $stage }
script-filter-during = { $time } 期间在途
script-filter-batch = 批次 { $numbers }
script-filter-failed = 失败
script-filter-stepped-back = 时钟回退
script-not-on-page = { $id } 不在本页中。可用以下命令在输入中查找：
script-outside-filters = 当前筛选条件不包含此项。
script-sorted-ascending = 按“{ $column }”升序排列。
script-sorted-descending = 按“{ $column }”降序排列。
script-show-more = 显示更多
script-download = 下载 JSON
script-task = 任务
script-batch = 批次
script-input-rows = 输入行数
script-start = 开始时间
script-outcome = 结果
script-sink-task = 写入任务
script-file = 文件
script-no-latency = 无延迟数据
script-outcome-written = 已写入
script-outcome-routed = 失败，已转发
script-outcome-dropped = 失败，已丢弃
script-outcome-truncated = 被截断
script-outcome-completed = 已完成
script-outcome-failed = 失败
script-waterfall = 瀑布图
script-slowest-span = 最慢
script-folded-spans = 另有 { $count } 个 Span
    .openlineage = 另有 { $count } 个步骤
script-show-all = 显示全部 { $count } 个
script-list-is-cut = 本页只列出 { $all } 项中的 { $listed } 项；JSON 输出包含全部。
script-none-held = 这 { $total } 条都不在本页。以下命令可列出该时段最慢的记录：
script-stretch-close = 关闭
script-stretch-records = 查看这段时间的记录
script-stretch-calls = 数据等待的调用
script-stretch-time = 时间用于
script-stretch-rate = { $rate } 行/秒
script-folded-stages = 另 { $count } 项
script-time-on-critical-path = 关键路径上的耗时
script-swimlanes = 泳道图
script-events = 事件
script-stamp = 时间戳
script-ends-stage = 结束的阶段
script-at = 时刻
script-gap = 间隔
script-step-back = 0（时钟 −{ $time }）
script-timeline = 时间线
script-duration = 耗时
script-critical-path = 关键路径
script-orphan = 不属于根 Span。
script-span-failed = 失败：“{ $error }”
script-span-failed-silently = 失败：无错误信息
script-more-spans = 未显示的较短 Span：{ $count }
page-operators = 状态算子（耗时为所有任务之和）
page-operator = 算子
page-operator-rows = 总行数
page-operator-updated = 更新
page-operator-removed = 删除
page-operator-dropped = 丢弃
page-operator-update = 更新耗时
page-operator-removal = 清理耗时
page-operator-commit = 提交耗时
page-operator-memory = 内存
script-job = 作业
    .spark = 查询
    .otlp = 服务
script-table = 表
    .spark = 运行
    .otlp = 根 Span
    .openlineage = 命名空间
script-span = Span
    .openlineage = 步骤
script-heatmap-count = 记录数：{ $count }
    .spark = 批次数：{ $count }
    .otlp = 链路数：{ $count }
    .openlineage = 运行数：{ $count }

# show 与 slowest

show-job = 作业
    .spark = 查询
    .otlp = 服务
show-table = 表
    .spark = 运行
    .otlp = 根 Span
    .openlineage = 命名空间
show-table-or-batch = 表
    .spark = 批次
    .otlp = 根 Span
    .openlineage = 命名空间
show-stage = 阶段
    .otlp = Span
    .openlineage = 步骤
show-longest-stage = 最长的阶段
    .otlp = 最长的 Span
    .openlineage = 最长的步骤
show-stage-time = 耗时
    .otlp = 关键路径上的耗时
    .openlineage = 关键路径上的耗时
show-title = 追踪 { $id }
show-latency = 延迟
show-start = 开始时间
show-task = 任务
show-trace = 追踪 ID
show-file = 文件
wrote-file = 已写入 { $file }
wrote-config = 已写入 { $file }，即应用了第一条建议的配置
wrote-two-files = 已写入 { $first } 和 { $second }
show-batch = 批次
show-input = 输入
show-outcome = 结果
show-clock = 时钟
show-step-back = 回拨了 { $time }；该间隔计为 0
show-no-latency = 它只有一个时间戳，因此没有延迟数据。
show-percentile = 百分位
show-ended-in-task = 结束于任务
show-end-to-end = 端到端
show-span = Span
show-duration = 耗时
show-critical = 关键路径
show-span-error = 错误 { $error }
show-orphan = 不属于根 Span
show-operator = 算子
show-operator-rows = 总行数
show-operator-updated = 更新
show-operator-removed = 删除
show-operator-dropped = 丢弃
show-operator-update = 更新耗时
show-operator-removal = 清理耗时
show-operator-commit = 提交耗时
show-operator-memory = 内存
show-operator-partitions = 分区数
show-operator-stores = 状态存储数
show-operator-times = 算子耗时为所有任务之和。
show-input-rows = { $count ->
       *[other] { $rows } 行
    }
show-more-spans = { $count ->
       *[other] 另有 { $spans } 个较短的 Span
    }
show-peers = { $count ->
       *[other] 百分位是相对于从其作业读取的 { $peers } 条记录而言的。
    }
    .spark = { $count ->
           *[other] 百分位是相对于从其查询读取的 { $peers } 个批次而言的。
        }
    .otlp = { $count ->
           *[other] 百分位是相对于从其服务读取的 { $peers } 条链路而言的。
        }
    .openlineage = { $count ->
           *[other] 百分位是相对于从其作业读取的 { $peers } 次运行而言的。
        }
show-shared-id = { $records } 条记录共用此 ID，每个写入端或每次拆分各一条。最慢的排在最前。
show-shared-id-some = { $records } 条记录共用此 ID，每个写入端或每次拆分各一条。以下是最慢的 { $shown } 条。
show-several-traces = { $id } 匹配多个追踪 ID；请给出更多位。其中有：
show-not-in-summary = 摘要只保留少量记录，其中没有 { $id }；请使用原始追踪文件
show-not-found = { $count ->
       *[other] { $records } 条记录中没有 { $id }；`staintrace slowest` 可列出一些 ID
    }

## 血缘

lineage-status-failed = { $failures } 次失败
lineage-rows = 采样行数：{ $count }；p50 { $p50 }，p99 { $p99 }。
lineage-shared = 这是 { $jobs } 个作业的合计。
lineage-runs = 运行次数：{ $count }；平均 { $mean }，最长 { $max }。
lineage-runs-not-timed = 运行次数：{ $count }，未计时。
lineage-failed-runs = { $failures } 次失败，最近一次：{ $latest }。
lineage-failed-rows = { $failures } 行失败。
lineage-usage = { $usage ->
        [identity] 原样
        [direct] 直接
        [transformation] 转换
        [aggregation] 聚合
        [join] 关联
        [filter] 过滤
        [grouping] 分组
        [sort] 排序
        [window] 窗口
        [conditional] 条件
       *[indirect] 间接
    }
lineage-usage-note = （{ $usage }）
lineage-usage-note-derived = （{ $usage }，推导）
lineage-derived = { $text }（推导）
lineage-its-rows = （所有行）
lineage-untimed-count = 未计时的运行：{ $count }

lineage-counts = { $job_count ->
       *[other] { $jobs } 个作业
    }，{ $dataset_count ->
       *[other] { $datasets } 个数据集
    }
lineage-job = 作业 { $job }
lineage-reads = 读取 { $dataset }
lineage-writes = 写入 { $dataset }
lineage-unused = 没有作业读写它。
lineage-upstream-of = { $subject } 的上游有 { $count } 个：
lineage-downstream-of = { $subject } 的下游有 { $count } 个：
lineage-no-table-upstream = { $subject } 没有已知的上游表。
lineage-no-column-upstream = { $subject } 没有已知的上游列。
lineage-no-table-downstream = { $subject } 没有已知的下游表。
lineage-no-column-downstream = { $subject } 没有已知的下游列。
lineage-writer = 它由作业 { $job } 写入。
lineage-rows-of = { $table }（所有行）
lineage-any-column-of = { $table }（任意列）
lineage-unresolved-count = 未能解析的部分：{ $count }
lineage-heading-steps = 距离
lineage-heading-table = 表
lineage-heading-column = 列
lineage-heading-use = 用途
lineage-heading-through-job = 经由作业
lineage-heading-job = 作业
lineage-heading-run = 运行
lineage-heading-seen = 时间
lineage-heading-why = 原因
lineage-heading-file = 文件

lineage-title = 血缘
lineage-how-to-choose = 选择一个节点，可查看其上下游和列。
lineage-partly-held = 本页包含 { $total } 个节点中的 { $shown } 个；`staintrace lineage` 可查看全部。
lineage-legend-job = 作业或任务
lineage-legend-dataset = 数据集
lineage-legend-upstream = 上游
lineage-legend-downstream = 下游
lineage-legend-derived = 虚线：由 SQL 推导
lineage-search = 查找数据集或作业
lineage-graph = 血缘图
lineage-needs-script = 这种规模的图需要启用 JavaScript。
lineage-untimed = 未计时的运行
lineage-untimed-job = 作业
lineage-untimed-run = 运行
lineage-untimed-seen = 时间
lineage-untimed-why = 原因
lineage-unresolved = 未能解析的部分
script-lineage-columns = 列
script-lineage-column = 列
script-lineage-comes-from = 来源
script-lineage-upstream = 上游数据集：{ $count }
script-lineage-downstream = 下游数据集：{ $count }
script-lineage-unlisted = 未列出的列：{ $count }
script-lineage-nearest = 共 { $total } 个节点，显示最近的 { $shown } 个；+n 表示还有更多相邻节点。
script-lineage-no-match = 没有该名称的节点。
script-lineage-not-held = 本页的 { $held } 个节点中没有该名称。`staintrace lineage` 包含全部 { $total } 个。
script-lineage-partial-matches = 名称中包含该内容的节点：{ $count }
script-lineage-opened = 正在显示 { $name }。
script-lineage-at-least = 至少 { $count }
script-lineage-rest = 另有 { $count } 个不在本页；可用 `staintrace lineage` 查看。
script-lineage-none-of-job = 本页没有该作业的血缘。
    .spark = 本页没有该查询的血缘。
    .otlp = 本页没有该服务的血缘。

## 门禁与基线对比

checks-passed = 通过：{ $all } 项检查中有 { $count } 项通过。
checks-inconclusive = 无法判定：{ $all } 项检查中有 { $count } 项无法判定。
checks-failed = 未通过：{ $all } 项检查中有 { $count } 项未通过。
check-title = 延迟门禁
check-label-pass = 通过
check-label-inconclusive = 无法判定
check-label-fail = 未通过
check-column-check = 检查项
check-column-observed = 实测
check-column-against = 对照
check-heading-check = 检查项
check-heading-observed = 实测
check-heading-against = 对照

check-stat = { $stat ->
        [min] 最小值
        [mean] 平均值
        [max] 最大值
       *[other] { $stat }
    }
plain-stat-of-stage = { $stage }的 { $stat }
check-rate-name = 每秒行数
check-rate = { $rate } 行/秒
check-whole-input = 输入完整性
check-record-count = 记录数
check-error-rate = 错误率
check-of-table = 表 { $table } 的 { $check }
check-of-job = 作业 { $job } 的 { $check }
check-of-every-job = 每个作业的 { $check }
check-of-every-table = 每个表的 { $check }
check-in-every-window = 每 { $width } 内的 { $check }
check-with-limit = { $check } { $limit }
check-against-baseline = { $metric } 与基线对比

check-at-most = 不超过 { $limit }
check-at-least = 不少于 { $limit }
check-group-job = 作业 { $job }
check-group-table = 表 { $table }
check-the-baseline = 基线
check-one-record = 1 条记录
check-records = { $count } 条记录
check-worst-group = 最差：{ $group }；{ $groups } 组中有 { $alike } 组{ $status ->
        [pass] 通过
        [fail] 未通过
       *[inconclusive] 无法判定
    }
check-could-have-seen = { $change }；可检出超过 { $detectable } 的增幅
check-in-brief = { $observed }，对照 { $against }：{ $remark }

check-over-limit = { $check } 为 { $observed }，要求{ $limit }。
check-over-limit-in-group = { $check } 在 { $group } 为 { $observed }，要求{ $limit }。
check-regression = { $metric } 从 { $before } 变为 { $now }：{ $change }，{ $confidence } 区间为 { $low } 至 { $high }。允许的增幅为 { $allowed }。
check-overwhelming = 本次运行波动太大，得不到较窄的区间，但该值已是基线所允许的十倍。
check-unsteady = 这一变化太大，不能通过，但本次运行或之前的运行波动太大，无法确定。请再运行一次。
check-unfinished = 无法判定{ $check }：没有已知结束时间的工作可能使其不达标，共 { $count } 项。
check-work = 平均而言，{ $clause }。
check-hole = 本次运行不能通过，因为{ $hole }。
hole-damaged = { $side }有 { $count } 行或值已损坏，其中的内容可能改变结果
hole-unread-files = { $side }有 { $count } 个文件未能完整读取
hole-empty-directory = { $path } 中没有追踪数据
hole-unfinished = 未结束或不完整的工作远多于之前（共 { $count } 项）
hole-gone-table = 表 { $table } 之前有记录，本次运行中却没有
hole-gone-sinks = 数据行只到达了 { $now } 个写入端任务，之前为 { $before } 个
hole-cut-short = 本次运行的规模只有之前最小一次的 { $share }，可能提前结束了
hole-own-records = 基线 { $file } 含有本次运行自己的记录，比较的将是运行自身
hole-no-history = 历史中还没有更早的运行
hole-halted = { $state ->
        [stuck] 作业 { $job } 已卡住
        [failed] 作业 { $job } 已失败
        [never_started] 作业 { $job } 尚未读取任何行
       *[quiet] 作业 { $job } 没有数据流动，可能空闲，也可能卡住
    }
loose-run-failed = { $job } 在 { $time } 的运行失败，且缺少开始或结束事件，无法计时：{ $error }
loose-run-untimed = { $job } 在 { $time } 的运行已结束，但无法计时。
loose-run-unfinished = { $job } 在 { $time } 的运行没有结束事件，最后一次出现是在 { $seen } 之后。
loose-query-failed = 查询 { $query } 异常终止：{ $error }
check-thin-tail = 该分位数只由一两条记录决定，而其他指标都没有变化。请提高采样密度，或延长运行时间。
check-inside-bucket = { $check } 与限值太接近，仅凭摘要无法判断。请直接检查追踪文件。
check-few-records = { $check }至少需要 { $needs } 条记录，而{ $place }只有 { $has } 条。{ $remedy }
    .spark = { $check }至少需要 { $needs } 个批次，而{ $place }只有 { $has } 个。{ $remedy }
    .otlp = { $check }至少需要 { $needs } 条链路，而{ $place }只有 { $has } 条。{ $remedy }
    .openlineage = { $check }至少需要 { $needs } 次运行，而{ $place }只有 { $has } 次。{ $remedy }
check-run-longer = 请提高采样密度，或延长运行时间。
check-widen-windows = 请提高采样密度，或使用更宽的窗口。
check-stage-over-limit = 变慢的阶段是 { $stage }：在超限的记录中平均为 { $slow }。
check-stage-against-others = 变慢的阶段是 { $stage }：在超限的记录中平均为 { $slow }，在其余记录中为 { $usual }。
check-stage-since-baseline = 变慢的阶段是{ $stage }：在决定该指标的记录中，平均从 { $usual } 变为 { $slow }。
    .spark = 变慢的阶段是 { $stage }：在决定该指标的批次中，平均从 { $usual } 变为 { $slow }。
    .otlp = 变慢的 Span 是 { $stage }：在决定该指标的链路中，平均从 { $usual } 变为 { $slow }。
    .openlineage = 变慢的步骤是 { $stage }：在决定该指标的运行中，平均从 { $usual } 变为 { $slow }。
check-component-behind = { $growth }原因在于{ $component ->
        [source] 数据源
        [transform] 转换
        [queue] 队列
        [sink] 写入端
        [network] 网络
        [checkpoint] 检查点
        [flow-control] 流控
       *[other] 其他环节
    }。
check-sink-errors = 写入端未能写入 { $tables } 的一些行，例如：
check-for-example = 例如：

# 发生了什么变化。$what 是某个 “change-of” 子句，$who 是部件、服务或阶段。
change-worse = 变差：{ $what }。
change-better = 变好：{ $what }。
change-same = 没有变化：{ $what }，且没有任何指标超出容差和噪声的范围。
change-same-but-drifting = 与开始漂移之前的运行相比仍在噪声范围内：在 { $runs } 次运行中，{ $drift }。
change-undecided-few = 无法判定：{ $what }，但记录太少，不能确定。
    .spark = 无法判定：{ $what }，但批次太少，不能确定。
    .otlp = 无法判定：{ $what }，但链路太少，不能确定。
    .openlineage = 无法判定：{ $what }，但运行次数太少，不能确定。
change-undecided-noise = 无法判定：{ $what }，但这可能是噪声。
change-undecided-hole = 无法判定：{ $hole }。
change-because-of = { $what }，原因是{ $who }
change-mostly-in = { $what }，主要在{ $who }
change-of-rate = 每秒行数从 { $before } 变为 { $after }（{ $change }）
change-of-nothing = { $metric } 保持在 { $value }
change-of-latency = { $metric }从 { $before } 变为 { $after }（{ $change }）
change-of-work = { $who }从 { $before } 变为 { $after }（{ $change }）
change-on-side-path = 在经过它的 { $share } 的记录中，{ $clause }
    .spark = 在包含它的 { $share } 的批次中，{ $clause }
    .otlp = 在经过它的 { $share } 的链路中，{ $clause }
    .openlineage = 在包含它的 { $share } 的运行中，{ $clause }
change-of-errors = 失败比例从 { $before } 变为 { $after }
change-on-table = { $owner }（表 { $table }）
change-in-task = { $task }中的{ $owner }
change-on-instance = { $owner }（实例 { $instance }）
change-in-operator = { $owner }（算子耗时 { $operator }）
change-own-time = 它处理每条记录的耗时从 { $before } 变为 { $after }。
    .spark = 它在每个批次中的耗时从 { $before } 变为 { $after }。
    .otlp = 在经过它的链路中，它的耗时从 { $before } 变为 { $after }。
    .openlineage = 它在每次运行中的耗时从 { $before } 变为 { $after }。
change-part-of-a-row = 每行耗时中，它所占的部分从 { $before } 变为 { $after }。
change-new-work = 它是新出现的，耗时 { $time }。
change-gone-work = 它已消失，之前耗时 { $time }。
change-waited-for = 这些时间体现在{ $stage }阶段，数据行在那里等待它。
change-fills-the-queue = 延迟更长的恰是更快的一方：它使队列保持满载，数据在其中等待。
change-in-calls-to-it = 其中大部分不在它自己的Span内，而在对它的调用中，例如“{ $stage }”：花在网络上，或它开始处理之前的排队上。
change-in-calls-from-it = 其中包括它对 { $callees } 个服务的调用，而这些服务自身的耗时解释不了这一变化：请检查它的 CPU 和网络。
change-in-span = 其中大部分在“{ $stage }”。
change-of-lanes = 读取数据的通道从 { $before } 个变为 { $after } 个。
change-from-the-start = 从运行一开始就是如此。
change-in-a-step = 这是一次阶跃，大约发生在 { $time }。
change-in-a-drift = 这是漂移，在运行过程中逐渐增大。
change-also = 此外，{ $what }。
change-history-drifts = 更早的运行也在漂移：在其中 { $runs } 次运行中，{ $drift }。
change-new-stages = 本次运行新出现：{ $stages }。
change-new-finding = 本次运行新出现的问题：{ $finding }。
change-gone-stages = 本次运行中消失：{ $stages }。
change-fewer-records = 本次运行只有 { $now }，之前为 { $before }；可用 --min-records 将其判为失败。
change-untested = 记录太少，无法比较{ $metrics }。
change-rate-on-one-side = 只有一方有每秒行数，因此未作比较。
change-one-baseline = 一份基线无法说明各次运行本身有多大差异，因此机器繁忙也可能被当作变化；--history 可以学到这种差异。
change-few-baselines = { $runs } 次更早的运行只能粗略说明各次运行本身的差异；含 { $needed } 次或更多运行的 --history 可以学到这种差异。
change-short-history = 历史达到 { $needed } 次运行后才能学到运行之间的噪声，目前有 { $runs } 次。
change-noise-learned = 运行之间的噪声由 { $runs } 次更早的运行学得。
change-unused-runs = 另有 { $runs } 次因异常、过旧、处于漂移之中或早于上一次持续变化而未被使用。

history-title = 历史
history-subtitle = { $runs } 次运行 · { $time }
history-step-worse = 自 { $run } 起变差：{ $what }。
history-step-better = 自 { $run } 起变好：{ $what }。
history-drift-worse = 从 { $first } 到 { $last } 逐渐变差：{ $what }。
history-drift-better = 从 { $first } 到 { $last } 逐渐变好：{ $what }。
history-no-change = { $runs } 次运行中没有持续的变化。
history-latest-worse = 最近一次运行 { $run } 变差了：{ $what }。
history-too-short = 需要 { $needed } 次运行才能看出持续的变化，而历史中只有 { $runs } 次。
history-not-lasting-yet = 自 { $run } 起的运行有所不同，但需要三次才能认定为持续的变化。
history-odd-runs = 与前后的运行不同：{ $runs }。
history-legend = 每个点是一次运行，红色为尖峰；实线是走势，虚线是阶跃
history-runs = 各次运行
history-more-left-out = 另有 { $count } 个文件未计入。
history-left-out = { $file } 未计入：{ $reason }。
history-run = 运行
history-start = 开始时间
history-mark-worse = 自此变差
history-mark-better = 自此变好
history-mark-odd = 异常
history-unlisted-runs = 未列出的更早运行：{ $runs }

comparison-curves = 之前与现在{ $name }的各分位数
comparison-changes = 各阶段的均值，按增幅排序
comparison-unlisted-stages = 其余阶段：
comparison-before-and-after = 前后对比
comparison-typical-before = 之前的典型记录
comparison-typical-now = 现在的典型记录
comparison-better = 变好
comparison-new = 新增
comparison-gone = 消失
comparison-title = 与基线对比
comparison-waits-for = { $stage }（等待{ $who }）
comparison-parts = 每行耗时的构成
comparison-with-several = 对比之前的 { $runs } 次运行（{ $first } 至 { $last }）
comparison-with-one = 对比 { $run }（{ $time }）
comparison-this-run = 本次运行
comparison-baseline-dashed = 基线（虚线）
comparison-before = 之前
comparison-now = 现在
comparison-change = 变化
comparison-no-regression = 未退化
comparison-undecided = 无法判定
comparison-regression = 退化
comparison-interval = { $confidence } 区间：{ $low } 至 { $high }

## 句子的组成部分

sentence = { $clause }。
paragraph = { $before }{ $sentence }
list-and-item = { $list }、{ $item }
list-and-more = { $list }（另有 { $more } 个）
quotation = “{ $text }”
no-error-message = 无错误信息
counted-records = { $number } { $count ->
       *[other] 条记录
    }
    .spark = { $number } 个批次
    .otlp = { $number } 条链路
    .openlineage = { $number } 次运行
counted-jobs = { $count } 个作业
    .spark = { $count } 个查询
    .otlp = { $count } 个服务
job-by-name = 作业 { $name }
    .spark = 查询 { $name }
    .otlp = 服务 { $name }
component-source = 数据源
component-transform = 转换
component-queue = 队列
component-sink = 写入端
component-network = 网络
component-checkpoint = 检查点
component-flow-control = 流控
component-other = 其他
task-on-worker = 位于 { $worker }
task-in-lane = { $lane } 的{ $role }
task-further-sink = 写入端 { $index }
task-by-id = 任务 { $id }
task-with-details = { $task }（{ $details }）
tasks-on-worker = { $count ->
        [1] 节点 { $worker } 上的{ $ids }
       *[other] 节点 { $worker }（{ $ids }）
    }

## 依据延迟的发现。$much 是某条“by”消息，$subject 是某条“the-stage”消息。

title-straggler = 落后任务
title-slow-table = 慢表
title-incident = 突发事件
title-periodic = 周期性停顿
title-drift = 逐渐变慢
title-clock-skew = 时钟偏差
title-errors = 错误行
title-failures = 失败
by-far = 很多
by-a-factor = { " " }{ $ratio } 倍
the-stage = { $stage } 阶段
    .otlp = “{ $stage }”
    .openlineage = “{ $stage }”
from-time-to-the-end = 从 { $start } 到运行结束
from-time-for = 从 { $start } 起的 { $length } 内
latency-backlogged-task = { $who } 存在其他任务没有的积压
latency-slow-task = { $who } 比其他任务慢{ $much }
latency-slow-table = 表 { $table } 比其他表慢{ $much }
latency-pile-up = { $when }，数据在 { $stage } 中积压
latency-incident = { $when }，{ $stage } 阶段变慢了{ $much }
latency-periodic = 数据每隔 { $period } 在 { $stage } 中停顿约 { $stall }
latency-growing-backlog = { $stage } 中的积压持续增长
latency-drift = { $stage } 阶段在运行期间逐渐变慢了{ $much }
clock-behind = { $who } 的时钟慢了约 { $offset }
clock-ahead = { $who } 的时钟似乎快了 { $offset }
rows-ended-in-errors = 表 { $table } 有 { $share } 的行以错误结束
records-had-failures = { $all }中有 { $failed } 个出现失败
all-records-failed = { $count ->
       *[other] { $all }全部失败
    }
latency-contrast = 相关的 { $records }在 { $stage } 阶段平均耗时 { $slow }，其余为 { $usual }。
longest-wait = 数据最长等待了 { $wait }。
ended-at = 它于 { $end } 结束。
stalls-fit-period = 在 { $when } 期间有 { $stalls } 次停顿符合该周期。
mean-rose = 其平均值从开始时的 { $usual } 升至结束时的 { $slow }。
clock-behind-evidence = 其中 { $records } 条记录的时间戳早于前一个时间戳；这些间隔按 0 计。
clock-ahead-evidence = 其全部 { $records } 条记录都恰好多等了这么久；固定的网络延迟也会有同样的表现。
errors-evidence = 在作业的 { $records } 条记录中，写入端丢弃了 { $dropped } 条，转发了 { $routed } 条。
tables-with-errors = 共有 { $tables } 张表出现错误。
span-failed = “{ $span }”失败：{ $error }。
explains-latency = 它解释了 { $share } 的延迟。
downstream-of-it = 其下游有：{ $names }。
downstream-of-it-at-least = 其下游至少有：{ $names }。
advice-failures = 查看“{ $span }”在失败时刻的日志。示例给出了时间，其瀑布图会标出每个错误。
advice-slow-task = 请检查该任务所在的节点（CPU、垃圾回收、网络），以及它是否分到了热点键。
advice-table-adds-latency = 请检查表 { $table } 的索引、锁和行大小，或将其移到单独的作业中，以免其他表等待。
advice-warm-up = 这可能是预热阶段，可用 --skip-warmup 排除。
advice-incident = 请查看节点和目标端的日志，确认当时发生了什么变化。
advice-periodic = 请将该周期与 checkpoint.interval 及写入端的刷写间隔进行对比。
advice-growing-backlog = 消费者正在落后：请增大批次。
advice-drift = 请查找随运行增长的因素：表及其索引、缓存或堆内存。
advice-clock-skew = 请同步各节点的时钟。
advice-errors = 写入端的日志或错误数据的去向会说明这些行失败的原因。

## 依据延迟对 SeaTunnel 作业的结论。$who 是组件，$reason 是短句。

nothing-timed = 没有任何记录带有两个时间戳，因此无法计时。
no-stage-limits = 没有任何被追踪的阶段限制此作业。
no-stage-limits-but = 没有任何被追踪的阶段限制此作业，但{ $reason }。
takes-time-a-row = 每行耗时 { $mean }
flushes-cannot-keep-up = 它只缓冲数据，而刷写速度跟不上
cannot-keep-up = 每行耗时 { $mean }，处理速度跟不上
rows-met-a-backlog = { $rows } 的行在它之前遇到积压
reason-and-finding = { $reason }，且{ $finding }
is-the-bottleneck = 瓶颈在{ $who }：{ $reason }。
holds-rows-back = { $who }拖慢了部分数据：{ $reason }。
adds-latency = { $who }增加了延迟：{ $reason }。
back-pressure-unseen = 记录未经过队列，因此无法观察背压。
back-pressure = { $pressure ->
    [chronic] 背压持续存在
   *[partial] 存在局部背压
    }：{ $rows } 的行在 { $stage } 中遇到积压，等待的中位数为 { $median }，最长为 { $longest }。
no-back-pressure = 没有背压：队列之后没有任何环节阻塞数据。
stage-causes = { $stage } 阶段占 { $spent } 的时间，造成了 { $caused } 的延迟。
source-reads-not-traced = 数据源的读取过程不在追踪范围内。
advice-passing-backlogs = 请在热力图中找到积压的时段，并与检查点、刷写和垃圾回收的时间对比。
advice-buffering-sink = 请检查目标端处理一个批次的耗时；可尝试调整批次大小。
advice-sink-adds-latency = 可尝试增大批次，并检查目标端的负载和索引。
advice-transform-adds-latency = 请检查其中是否有远程调用或开销大的表达式。
advice-source-task-adds-latency = 数据的时间耗在数据源任务内部、进入队列之前：请检查该节点的 CPU 和垃圾回收。
advice-look-at-the-source = 如果作业仍然很慢，请检查数据源：查询和限速。
what-if-at-median = 若 { $stage } 始终保持其中位数耗时，p99 约为 { $estimate } 而非 { $actual }（估算值，未考虑排队效应）。

## 对链路和 OpenLineage 运行的结论

span-makes-the-tail = 慢链路的原因是“{ $span }”：它在其中耗时 { $slow }，而在典型链路中为 { $usual }。
    .openlineage = 慢运行的原因是“{ $span }”：它在其中耗时 { $slow }，而在典型运行中为 { $usual }。
span-takes-the-most = “{ $span }”耗时最多：占关键路径的 { $share }。
span-is-a-call = 原因是对 { $callee } 的调用。{ $sentence }
all-failed-and-verdict = { $failure }，失败于“{ $span }”。{ $sentence }
span-call-explained = 该Span在等待 { $callee }，且不在其任何Span之内：时间花在网络上，或花在它开始处理之前的排队上。
no-span-dominates = 没有哪个Span在关键路径上占主导。
    .openlineage = 没有哪个步骤在关键路径上占主导。
span-with-share = “{ $span }” ({ $share })
largest-spans = 占全部时间最多的是：{ $spans }。
largest-span-of-tail = “{ $span }”在慢链路中比在典型链路中多耗时 { $time }。
    .openlineage = “{ $span }”在慢运行中比在典型运行中多耗时 { $time }。
advice-root-span = 这是根 Span 自身的耗时，没有子 Span 覆盖：请在其中添加 Span。
    .openlineage = 这段时间内没有任何子运行在执行，例如启动或调度。
advice-waterfall = 请查看最慢链路的瀑布图。只有缩短关键路径上的时间才有效。
    .openlineage = 请查看最慢运行的瀑布图。只有缩短关键路径上的时间才有效。

## 流式查询

typical-batch = 典型批次耗时 { $time }。
largest-phase = { $phase } 占全部时间的 { $share }。
too-few-batches = 批次太少，无法区分慢批次与典型批次。
advice-more-batches = 请让查询再运行几个批次。
no-batch-stands-out = 预热之后没有明显变慢的批次。
advice-largest-phase = 如需缩短所有批次，请从耗时最多的阶段入手。
title-failed-query = 查询失败
query-failed-after = 查询在批次 { $batch } 之后失败
query-failed-at-once = 查询的一次运行在其第一个批次中失败
query-recovered = { $failure }，现已恢复
query-failed-evidence = 运行 { $run } 的结束原因：{ $error }。
all-runs-failed = 它的 { $runs } 次运行全部失败。
failed-after-this-batch = 查询在此批次之后失败：{ $error }。
advice-failed-query = Driver 日志中有完整的异常信息。失败的批次没有耗时数据。
title-falling-behind = 处理落后
falling-behind = 查询正在落后于输入
fell-behind = 查询曾一度落后于输入
falling-behind-evidence = 从批次 { $first } 到 { $last }，每秒输入 { $input } 行，而每秒仅处理 { $processed } 行。
growing-backlog-evidence = 从批次 { $first } 到 { $last }，数据源未读取的量从 { $before } 增长到 { $now }。
advice-falling-behind = 请增加 Executor 或分区，或缩短耗时最多的阶段；限制每次触发的行数只会掩盖积压。
advice-growing-source-backlog = 若查询在批次之间有空闲，请调大每次触发的上限（如 maxOffsetsPerTrigger）；否则请增加执行器或分区，或缩短最耗时的阶段。
title-slowdown = 持续变慢
slowdown = 批次耗时已从 { $early } 增至 { $late }，主要在 { $phase }
slowdown-evidence = 自批次 { $batch } 起明显变慢。
advice-slowdown = 请查找此后发生变化或持续增长的因素：输入、状态或目标端。
title-growing-state = 状态持续增长
growing-state = { $operator } 的状态只增不减
growing-state-evidence = 它从批次 { $first } 的 { $from } 行增长到批次 { $last } 的 { $to } 行，从未减少。
advice-growing-state = 除非运行时长短于窗口，否则请确认水位线或超时会清除旧键，且事件时间在推进。
title-fruitless-removal = 无效清理
fruitless-removal = { $operator } 花时间清理状态，却没有删除任何行
fruitless-removal-evidence = 其任务每个批次花费 { $time } 查找过期行，而自批次 { $batch } 起一行也没有找到。
advice-fruitless-removal = 每个批次都会扫描全部状态。请缩短水位线延迟或超时时间，或降低触发频率。
title-slow-batch = 慢批次
slow-batch = 批次 { $batch } 耗时 { $time }（通常为 { $typical }），原因是{ $reason }
slow-batch-input = 它有 { $own } 行输入，而通常为 { $usual } 行。
slow-batch-operator = 所有任务合计耗时 { $own }，而通常为 { $usual }。
slow-batch-sink-or-state = { $phase } 耗时 { $own }，而通常为 { $usual }。此版本的 Spark 不报告算子耗时，因此也可能是状态所致。
slow-batch-sink = { $phase } 耗时 { $own }，而通常为 { $usual }，且算子的耗时无法解释。
slow-batch-phase = { $phase } 耗时 { $own }，而通常为 { $usual }。
more-slow-batches = 另有至少 { $count } 个慢批次；可用 `staintrace slowest` 列出。
reason-input = 输入突增
reason-updates = { $operator } 的状态更新
reason-removal = { $operator } 的状态清理或超时处理
reason-commit = { $operator } 的状态提交
reason-planning = 查询规划
reason-offsets = 偏移量处理
reason-sink = 写入端或用户代码
reason-elsewhere = 常规阶段之外的耗时
advice-input-burst = 请用 maxOffsetsPerTrigger 或 maxFilesPerTrigger 限制批次大小，或查明突增的来源。
advice-state-updates = 请检查热点键、缓慢的状态函数，或状态存储是否被重新加载。
advice-state-removal = 请检查超时处理函数，以及水位线推进时同时过期的键的数量。
advice-state-commit = 请检查检查点所在的文件系统；若使用 RocksDB，可尝试 changelog 检查点。
advice-planning = 规划在 Driver 上进行：请检查其垃圾回收以及对 Catalog 的调用。
advice-offsets = 请检查数据源列出新数据的速度，以及检查点所在的文件系统。
advice-sink-or-user-code = 请检查当时的目标端、foreachBatch 或 UDF，以及 Spark UI 中该批次的任务。
advice-driver-pause = 请检查当时 Driver 是否发生停顿，例如垃圾回收。
heading-batches-by-phase = 各批次按阶段划分的耗时
zone-with-restarts = { $zone } · 虚线表示重启
batches-shown = 共 { $all } 个批次，图中为其中 { $shown } 个：每个都是所在时段保留下来的最慢批次。
heading-input-and-processing = 输入速率与处理速率
rows-a-second = 每秒行数
input-outran-processing = 输入速度超过了处理速度。
heading-state-operators = 状态算子
state-operators-caption = 总行数、内存、分区和存储取自最新批次；变化的行数为所有批次之和。耗时为每批次所有任务合计的平均值（括号内为每个任务），因此可能超过 addBatch。
heading-operator = 算子
heading-state-rows = 总行数
heading-updated = 更新
heading-removed = 删除
heading-dropped = 丢弃
heading-update-time = 更新耗时
heading-removal-time = 清理耗时
heading-commit-time = 提交耗时
heading-memory = 内存
heading-partitions = 分区
heading-stores = 存储
heading-rows-in-total = 总行数
heading-rows-changed = 变化的行数
heading-time-over-tasks = 所有任务的合计耗时
heading-time-for-each-task = 每个任务的耗时
heading-partitions-and-stores = 分区与存储
heading-runs = 运行
heading-run = 运行
heading-start = 开始时间
heading-batches = 批次
heading-failure = 失败原因
series-input = 输入
series-processed = 处理
series-update = 更新
series-removal = 清理
series-commit = 提交
series-rows = 行数
series-updated = 更新
series-removed = 删除
series-dropped = 被水位线丢弃
series-memory = 内存
series-partitions = Shuffle 分区
series-stores = 状态存储实例

## 关于数据局限的说明

note-few-records = 计时记录太少（{ $records } 条），p{ $percentile } 及以上的分位数不可靠。可靠的 p99 需要 { $needed } 条：请将运行时长提高到 { $factor } 倍。
    .spark = 批次太少（{ $records }），p{ $percentile } 及以上的分位数不可靠。可靠的 p99 需要 { $needed } 个批次。
    .otlp = 链路太少（{ $records }），p{ $percentile } 及以上的分位数不可靠。可靠的 p99 需要 { $needed } 条链路。
    .openlineage = 运行太少（{ $records }），p{ $percentile } 及以上的分位数不可靠。可靠的 p99 需要 { $needed } 次运行。
note-sample-more = 也可调小 sample_interval，但每秒的追踪数应低于 100：引擎每次刷写（默认每 10 秒一次）最多写入 1,000 条，其余会丢失。
note-coarse-clock = 时钟精度为 { $tick }，对 { $stages } 而言太粗：多数耗时读数为 0。它们的平均值可信，但分位数不可信。
note-truncated = 被截断的记录：{ $records } 条。它们在到达写入端之前就结束了，因此延迟偏低。请调大 stain-trace-max-entries-per-trace。
note-clock-stepped-back = 出现时钟回拨的记录：{ $records } 条。这些间隔按 0 计。
note-rate-cap = 采样似乎被限制在每秒 { $rate } 条的上限，繁忙时段的样本偏少。请调大采样间隔，或 stain-trace-max-traces-per-second-per-worker。
note-far-in-time = 时间远离其他所有记录的记录：{ $records } 条。它们计入统计，但不绘入时间图表。
note-groups-capped = 表或任务的数量超过 { $limit }。仅列出并比较按名称哈希选出的这么多个；作业的总体指标涵盖全部。
note-warm-up = 批次 { $batch } 是其运行的第一个批次，属于预热：耗时 { $time }，典型值为 { $typical }。它计入统计。
note-warm-up-alone = 批次 { $batch } 是其运行的第一个批次，属于预热：耗时 { $time }。它计入统计。
note-restarted = { $times ->
        [1] 查询重启过一次。
       *[other] 查询重启过 { $times } 次。
    }
note-restarted-at = { $times ->
        [1] 查询重启过一次，时间为 { $time }。
       *[other] 查询重启过 { $times } 次，最近一次的时间为 { $time }。
    }
note-restarted-with = { $times ->
        [1] 查询重启过一次，从批次 { $batch } 开始。
       *[other] 查询重启过 { $times } 次，最近一次从批次 { $batch } 开始。
    }
note-restarted-at-with = { $times ->
        [1] 查询重启过一次，时间为 { $time }，从批次 { $batch } 开始。
       *[other] 查询重启过 { $times } 次，最近一次的时间为 { $time }，从批次 { $batch } 开始。
    }
note-failed-before-any-batch = 查询 { $query } 在完成任何批次之前失败：{ $error }。
note-overlapping-phases = 各阶段之和比批次耗时多 { $excess }，说明有些阶段是并行的。各阶段的数值是完整的，但图表和时间线会将其截短。
note-untimed-runs = 仅列出而未计时的运行：{ $runs } 次，最近的是 { $latest }。此类根运行之下的运行不属于任何记录。
note-orphan-spans = 不属于其根 Span、因而不在关键路径上的 Span：{ $count }。
note-rootless-traces = 缺少根 Span、以最长的 Span 代替的链路：{ $count }。
note-skewed-spans = 主机之间存在时钟偏差：早于其父 Span 开始、或在父 Span 得到应答之后才开始的 Span：{ $count }。它们已被移入各自的父 Span，最多移动了 { $distance }。请检查主机的时间同步。
note-repeated-spans = 重复且只计一次的 Span：{ $count }。

## 终端上的摘要

records-from-jobs = { $records }，来自 { $files } { $count ->
       *[other] 个文件
    }{ $others ->
        [0] { "" }
       *[other] （另略过 { $others } 个）
    }中的{ $jobs }
records-and-filtered = { $records }（另有 { $filtered } 条被过滤）
more-stages = 另有 { $count } 个阶段
    .otlp = 另有 { $count } 个 Span
    .openlineage = 另有 { $count } 个步骤
verbose-has-more = { $read }；加 --verbose 可查看更多。
job-without-records = { $job } · { $files }
folded-stages = 另有 { $count } 个阶段，合计不足 1%
    .otlp = 另有 { $count } 个 Span，合计不足 1%
    .openlineage = 另有 { $count } 个步骤，合计不足 1%
more-jobs = 另有 { $count } 个作业
    .spark = 另有 { $count } 个查询
    .otlp = 另有 { $count } 个服务
heading-limit = 限制
label-end-to-end = 端到端
label-of-tail = 长尾
label-example = 示例：
label-trace = 追踪
label-file = 文件
label-gap = 间隔
label-between = 起止
no-long-gap = 没有超过 { $threshold } 的时间戳间隔。
longest-gaps = 超过 { $threshold } 的最大间隔：

## 页面

label-max = 最大
label-mean = 平均
label-min = 最小
label-spent = 耗时
label-caused = 造成
label-a-row = 每行
label-the-slowest = 最慢
label-the-cause = 原因所在
label-reads-not-traced = 读取未追踪
label-typical = 典型
label-slow = 慢
label-incident = { $stage } 突发事件
label-first-job = 最需要关注的作业：
    .spark = 最需要关注的查询：
    .otlp = 最需要关注的服务：
heading-end-to-end = 端到端延迟
    .spark = 批次耗时
caption-ranking = “造成”是阶段自身的耗时加上等待它的时间。“长尾”是它在慢记录中比在典型记录中多出的耗时。
    .spark = “长尾”是阶段在慢批次中比在典型批次中多出的耗时。
    .otlp = 耗时指 Span 自身在关键路径上的时间。“长尾”是它在慢链路中比在典型链路中多出的耗时。
    .openlineage = 耗时指步骤自身在关键路径上的时间。“长尾”是它在慢运行中比在典型运行中多出的耗时。
caption-slowest = 最慢
caption-typical = 典型
caption-typical-against-slow = 平均值。浅色：不高于中位数。深色：不低于 p{ $percentile } 的 { $slow }。
window-percentiles = p50 { $median }，p99 { $tail }，最大 { $max }
chart-heatmap = 按开始时间和延迟统计的记录数
    .spark = 按开始时间和延迟统计的批次数
    .otlp = 按开始时间和延迟统计的链路数
    .openlineage = 按开始时间和延迟统计的运行数
chart-stage-histogram = 按 { $stage } 耗时统计的记录数
    .spark = 按 { $stage } 耗时统计的批次数
    .otlp = 按 { $stage } 耗时统计的链路数
    .openlineage = 按 { $stage } 耗时统计的运行数
chart-timeline = 一条记录的各个阶段
    .spark = 一个批次的各个阶段
    .otlp = 一条链路的各个 Span
    .openlineage = 一次运行的各个步骤
chart-percentiles-over-time = p50 和 p99 随时间的变化
chart-stages-over-time = 各阶段平均耗时随时间的变化
    .otlp = 各 Span 平均耗时随时间的变化
    .openlineage = 各步骤平均耗时随时间的变化
chart-histogram = 按延迟统计的记录数
    .spark = 按延迟统计的批次数
    .otlp = 按延迟统计的链路数
    .openlineage = 按延迟统计的运行数
chart-percentiles = 各分位数的延迟
chart-typical-against-slow = 典型记录与慢记录的阶段耗时
    .spark = 典型批次与慢批次的阶段耗时
    .otlp = 典型链路与慢链路的 Span 耗时
    .openlineage = 典型运行与慢运行的步骤耗时
heading-jobs = 作业
    .spark = 查询
    .otlp = 服务
heading-tables = 表
    .spark = 运行
    .otlp = 根 Span
    .openlineage = 命名空间
heading-table = 表
    .spark = 运行
    .otlp = 根 Span
    .openlineage = 命名空间
heading-sink-tasks = 写入任务
heading-task = 任务
heading-meaning = 编号与节点
heading-record-count = 记录数
    .spark = 批次数
    .otlp = 链路数
    .openlineage = 运行数
heading-error-count = 错误数
listing-cut = 共 { $all } 个，此处列出 p99 最高的 { $shown } 个。JSON 输出包含全部。
listing-whole = 共 { $all } 个。
listing-by-tail = 按 p99 从高到低排列。
listing-by-urgency = 整体失败的排在前面，其余按 p99 从高到低排列。
    .spark = 有发现的排在前面。
listing-culprit-first = 发现所指向的排在前面，其余按 p99 从高到低排列。
listing-own-work = “自身耗时”是每条记录不含等待的平均耗时，其所在批次的写入耗时全部计入。百分位数是端到端延迟。
heading-own-work = 自身耗时
label-culprit = 问题所在
label-some-failed = 部分失败
label-failed = 失败
heading-failures = 失败
more-failures = 另有 { $count } 个，已在下方列表中标出。
fact-files = 读取的文件
fact-summaries = 其中的摘要
fact-size = 数据量
fact-lines = 行数
fact-filtered = 被过滤的记录
    .spark = 被过滤的批次
    .otlp = 被过滤的链路
    .openlineage = 被过滤的运行
fact-pruned = 跳过的目录
fact-damaged = 损坏并跳过
fact-repeats = 已排除的重复记录
fact-other-kinds = 其他类型
heading-all-jobs = 全部作业
    .spark = 全部查询
    .otlp = 全部服务
heading-job = 作业
    .spark = 查询
    .otlp = 服务
label-what-to-try = 建议：
label-pipeline = 数据管道
label-all-jobs = 全部作业
    .spark = 全部查询
    .otlp = 全部服务
heading-ranking = 瓶颈排名
heading-stages = 阶段
    .otlp = Span
    .openlineage = 步骤
heading-stage = 阶段
    .otlp = Span
    .openlineage = 步骤
heading-spent = 耗时
heading-caused = 造成
heading-tail = 长尾
heading-mean = 平均
heading-max = 最大
label-unlisted-stages = 未列出的较小阶段：
    .otlp = 未列出的较小 Span：
    .openlineage = 未列出的较小步骤：
no-room-for-charts = 为控制页面大小，仅为 p99 最高的作业绘制图表。如需此作业的图表，请加上以下参数重新生成：
    .spark = 为控制页面大小，仅为 p99 最高的查询绘制图表。如需此查询的图表，请加上以下参数重新生成：
    .otlp = 为控制页面大小，仅为 p99 最高的服务绘制图表。如需此服务的图表，请加上以下参数重新生成：
heading-findings = 发现
link-chart = 查看图表
link-table = 查看表格
link-selection = 查看记录
    .spark = 查看批次
    .otlp = 查看链路
    .openlineage = 查看运行
heading-heatmap = 延迟随时间的分布
hint-heatmap = 点击或拖动可查看对应记录。也可用方向键移动，按住 Shift 扩大范围，按回车键打开，按 Esc 取消。
    .spark = 点击或拖动可查看对应批次。也可用方向键移动，按住 Shift 扩大范围，按回车键打开，按 Esc 取消。
    .otlp = 点击或拖动可查看对应链路。也可用方向键移动，按住 Shift 扩大范围，按回车键打开，按 Esc 取消。
    .openlineage = 点击或拖动可查看对应运行。也可用方向键移动，按住 Shift 扩大范围，按回车键打开，按 Esc 取消。
label-in-a-cell = 条/格
label-heatmap = 热力图
heading-percentiles-over-time = 分位数随时间的变化
heading-stages-over-time = 各阶段平均耗时
    .otlp = 各 Span 平均耗时
    .openlineage = 各步骤平均耗时
heading-histogram = 延迟直方图
heading-percentiles = 分位数曲线
heading-stage-histograms = 各阶段耗时直方图
    .otlp = 各 Span 耗时直方图
    .openlineage = 各步骤耗时直方图
heading-typical-against-slow = 慢记录与典型记录对比
    .spark = 慢批次与典型批次对比
    .otlp = 慢链路与典型链路对比
    .openlineage = 慢运行与典型运行对比
label-sections = 章节
heading-verdict = 结论
link-lineage = 血缘
link-records = 记录
    .spark = 批次
    .otlp = 链路
    .openlineage = 运行
heading-stamps = 时间戳
heading-input = 输入
label-dark = 深色
input-was-damaged = 部分输入已损坏并被跳过。
heading-stamp = 名称
heading-component = 组件
heading-ends-stage = 结束的阶段
heading-code = 编码
heading-count = 次数
label-not-listed = 未列出：
heading-command = 重新生成本报告

## 发现旁的小图：度量及各条形的名称

measure-lanes = 通道数
measure-backlog = 未读取的偏移量或文件
measure-rate-of-a-lane = 单个通道的每秒行数
measure-time-to-write = 写入一行的耗时
measure-rows-waiting = 单个通道中等待的行数
measure-mean-in-stage = { $stage } 的平均耗时
measure-time-in-stage = { $stage } 的耗时
measure-clock-offset = 时钟偏差
measure-over-all-tasks = { $work }（所有任务之和）
measure-median-batch = 批次耗时的中位数
measure-state-rows = 状态行数
measure-time-in-a-batch = 每个批次中耗时的中位数
bar-other-tables = 其他表
bar-other-tasks = 其他任务
bar-usual-lane = 一般通道
bar-even-share = 均分
bar-idle = 空闲
bar-reading = 在读取
bar-quickest-sink = 最快的写入端
bar-meanwhile = 期间
bar-otherwise = 其余时间
bar-backlog-before = 之前
bar-backlog-now = 现在
measure-job-time = 作业时间
bar-lost = 损失
bar-moving = 数据流动
bar-first-quarter = 前四分之一
bar-last-quarter = 最后四分之一
bar-at-the-start = 开始时
bar-at-the-end = 结束时
bar-in-a-stall = 停顿时
bar-median = 中位数
bar-its-producer = 其上游任务
bar-failed = 失败
bar-sound = 未失败
bar-batch = 批次 { $batch }
bar-typical-batch = 典型批次
bar-removal-in-a-task = 单个任务的清理
