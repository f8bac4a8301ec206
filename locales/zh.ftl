### 与 en.ftl 的消息和参数一一对应。

## SeaTunnel 作业的组成部分

the-source = 数据源
the-transform = 转换
the-sink = 写入端
the-rate-limit = 限速
the-source-or-transform = 数据源或转换
something-else = 其他环节
lane = 通道 { $name }
lanes-on-worker = { $others ->
        [0] 节点 { $worker } 上的{ $lane }
       *[other] 节点 { $worker }（{ $lane } 及另外 { $others } 个通道）
    }
rows-read = 读取
rows-written = 写入
rate = { $rate } 行/秒

## 以每秒行数表述的结论

headline = { $rate } 行/秒，受限于{ $limit }。
headline-with-key = { $rate } 行/秒，受限于{ $limit }；首先可调整 { $key }。
headline-with-finding = { $rate } 行/秒，受限于{ $limit }：{ $finding }。
headline-with-finding-and-key = { $rate } 行/秒，受限于{ $limit }：{ $finding }；首先可调整 { $key }。
headline-with-other-finding = { $rate } 行/秒，受限于{ $limit }；此外，{ $finding }。
headline-keeps-up = { $rate } 行/秒，状态健康：流作业跟得上数据源。
headline-keeps-up-but = { $rate } 行/秒：流作业跟得上数据源，但{ $finding }。
headline-without-limit = { $rate } 行/秒；仅凭此日志无法判断限制因素。
limit-source = 数据源，作业的其余部分都跟得上
limit-source-or-transform = 数据源或转换，写入端跟得上
limit-backed-up-sink = 写入端，其队列已积压
limit-busy = { $part }，它有 { $busy } 的时间处于忙碌状态
limit-rows-a-lane = 每通道 { $rows } 行/秒的限速
rows-in-time = { $lanes } 个通道在 { $time } 内读取了 { $rows } 行。
no-queue = 数据未经过队列。
queue-backed-up = 队列中平均有 { $rows } 行在等待，数据源因此受阻。
queue-empty = 队列几乎总是空的，因此其后没有环节阻塞数据。
queue-keeps-up = 队列中平均只有 { $rows } 行在等待，因此其后没有环节长时间阻塞数据。
transform-busy = 转换每行耗时 { $time }，占其线程时间的 { $busy }。
transform-unseen = 转换太快，这些样本无法测出其耗时。
source-may-be-healthy = 对流作业而言这是健康的：到达的数据都已处理。
cap-hides-lanes = 追踪数上限使部分通道不可见或只有部分可见，因此追踪遗漏了一些行，速率为估计值；请调大 sample_interval。
restarted = 作业重启过 { $times } 次；重复读取的行会重复计数。
rows-in-log = 日志共记录读取 { $rows } 行，涵盖 { $time }。
log-backed-up = 已读取而未写入的行保持在约 { $rows } 行，相当于 { $lanes } 个通道的队列已满。
log-keeps-up = 数据几乎一读取就被写入。
log-keeps-up-with-one-sink = 数据几乎一读取就被写入。若作业有多个写入端，日志只统计其中一个。
log-has-only-totals = 其中没有作业运行期间的进度表，因此看不出数据是否在等待写入端；请调小 print-job-metrics-info-interval。
log-has-several-sinks = 作业有多个写入端，而日志只统计其中一个，其他写入端可能积压而不可见。
log-counts-diverge = 读取与写入的行数之差超过了队列容量，可能是转换过滤了数据，或存在多个写入端。
log-stall = 从 { $start } 起至少 { $length } 内没有写入任何行，而当时有数据在等待。
log-cannot-tell = 日志无法区分数据源与转换，也无法对单个通道、表或行计时；追踪文件可以。
log-lanes-with-room = 其余 { $lanes } 个通道处于空闲、已完成或更快。
log-cannot-show = 日志无法对单个通道、表或行计时；追踪文件可以。
job-failed = 作业以 FAILED 状态结束。
filtered = 以上仅针对筛选后保留的记录；作业的限制因素可能在其他记录中。
rate-from-log = 据日志，作业每秒读取 { $rate } 行。
rates-unknown = 每秒行数未知：这些追踪 ID 不含行号，或摘要保存时未包含行号。诊断仅依据延迟，因此看不出数据源是否缓慢。

## 依据速率的发现

title-skew = 分片倾斜
title-idle-lanes = 空闲通道
title-slow-sink = 慢写入端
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
slow-sink = { $sinks } 个写入端中的一个（任务 { $task }）阻塞了数据源
slow-sink-evidence = 每个通道平均有 { $queued } 行在等待它，而最快的写入端只有 { $others } 行。
stalled = { $part }从 { $start } 起停顿了 { $length }
slowed = { $part }从 { $start } 起的 { $length } 内慢了 { $ratio } 倍
slowed-for-good = { $part }从 { $start } 起直到结束慢了 { $ratio } 倍
stall-evidence = 它影响了 { $lanes } 个通道；其间最慢的通道每秒处理 { $slow } 行，平时为 { $usual } 行。

## 建议

now-value = 当前为 { $value }
now-default = 当前为默认值 { $value }
now-unset = 当前未设置
now-unknown = 当前值未知
advice-give-config = 请用 --job-config 提供作业配置，或用 --job-log 提供完整的客户端日志：两者都能给出通道数、限速和各配置项的当前值。
advice-keeps-up = 无需改动。若数据确实在数据源之前堆积，可在数据源分区数允许的范围内调大 parallelism。
advice-sink = 请检查目标端：其索引、触发器、锁和负载决定了每行的开销。
advice-transform = 请检查转换中是否有远程调用或开销大的表达式：它逐行执行，每行一次。
advice-source = 请检查数据源的查询及其数据库：视图、连接、排序或缺少索引都会拖慢每行的读取。
advice-rate-limit = 若数据库还能承受，请将 { $key }（当前为 { $present }）调大到 { $suggested } 或将其删除：每个通道都已达到该限速。
advice-variable-rate-limit = 请调大由变量设置的 { $key }：速率如此均匀，只可能是限速所致。
advice-hidden-rate-limit = 请检查作业的 env 中是否有 read_limit.rows_per_second：每个通道都均匀地保持 { $rate } 行/秒，像是限速所致。
advice-possible-bytes-limit = 请检查 read_limit.bytes_per_second（当前为 { $present }）：若一个通道的数据量已达到该值，它就是限制因素。
advice-fetch = 请将 { $source } 数据源的 { $key }（{ $present }）调大到 { $suggested }：它每读取 { $rows } 行就要往返一次。
advice-batch = 请将 { $sink } 写入端的 { $key }（{ $present }）调大到 { $suggested }：{ $evidence }。
advice-batch-of-any-sink = 若写入端支持批量写入（JDBC 为 batch_size），可尝试每批 { $suggested } 行：{ $evidence }。
seen-writes = 它每次约写入 { $rows } 行，每次写入耗时 { $time }
small-batches = 它每写入 { $rows } 行就要往返并提交一次
advice-console-delay = 请将 Console 写入端的 log.print.delay.ms（当前为 { $present }）设为 0：它每写一行就休眠这么多毫秒。
advice-rewriting = 请在写入端的 url 中加上 { $key }=true（{ $present }）：否则驱动会把批次中的每一行作为单独的语句发送。
advice-rewriting-by-default = 若版本早于 2.3.4，请在写入端的 url 中加上 { $key }=true（当前未设置）；之后的版本会自动设置。否则驱动会逐行发送批次中的数据。
advice-upsert = 若主键不会重复到达，请将 enable_upsert（当前为 true）设为 false：写入端设置了 primary_keys，插入每一行之前都要先查找。
advice-upsert-if-keyed = 若主键不会重复到达，请将 enable_upsert（当前为 true）设为 false：对于有主键的表，写入端插入每一行之前都要先查找。
advice-parallelism = 请将 parallelism（{ $present }）调大到 { $suggested }：每个通道都有自己的数据源、转换和写入端，因此速率随通道数增长，直到数据库或 CPU 饱和。
advice-one-lane = 只有一个通道读取了数据。无论 parallelism 是多少，JDBC 查询都需要设置 partition_column（分布均匀的数值列）才能使用更多通道。
advice-partition-column = 请将数据源的 partition_column（当前未设置）设为分布均匀的数值列，例如主键：否则查询只有一个分片，{ $lanes } 个通道中只有一个在读取。
advice-partition-column-first = 请将数据源的 partition_column（当前未设置）设为分布均匀的数值列（例如主键），并调大 parallelism：目前只有一个通道在工作，而没有该列时查询只有一个分片，其他通道无法分担。
advice-partition-column-of-tables = 请为每张大表设置 partition_column（当前未设置）：没有主键或唯一索引的表只有一个分片，只由一个通道读取。
advice-partition-num = 请将数据源的 partition_num（{ $present }）调大到至少 { $suggested }：每个分片只由一个通道读取。
advice-split-size = 请将数据源的 split.size（{ $present }）调小到 { $suggested }，并确认 partition_column 分布均匀：每个分片只由一个通道读取。
advice-split-key = 请调小 { $source } 数据源的 { $key }，使其生成更多分片：每个分片只由一个通道读取。
advice-splits-in-the-data = 请为 { $source } 数据源提供至少 { $lanes } 个大小相近的分区或文件：每个只由一个通道读取。
advice-splits-of-any-source = 请让数据源生成至少 { $lanes } 个分片（JDBC 用 partition_column 和 partition_num）：每个分片只由一个通道读取。
advice-skew = 请将 partition_num（{ $present }）调大到 { $suggested }，或改用取值分布均匀的 partition_column：分片按该列等宽划分，而其中一段包含了大部分行。
advice-skew-of-any-source = 请让数据均匀分布到各分片：对 JDBC，可改用取值分布均匀的 partition_column，或调大 partition_num。
advice-straggler = 请检查{ $who }：其所在节点（CPU、垃圾回收、网络），以及它的数据在目标端遇到了什么，例如热点分区。
advice-slow-table-in-sink = 请检查目标端的表 { $table }（索引、触发器、行大小），或把它拆到通道更多的单独作业中。
advice-slow-table-in-source = 请检查数据源如何读取表 { $table }（视图、宽行），或把它拆到通道更多的单独作业中。
advice-slow-sink = 请加快任务 { $task } 的写入端，或把它拆到单独的作业中：每一行都要送到所有写入端，因此其他写入端都在等它。
advice-stall-in-sink = 请在目标端的日志中查找 { $start } 前后的锁、故障切换或备份。
advice-stall-in-source = 请在数据源数据库和各节点的日志中查找 { $start } 发生了什么。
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
what-if-about = { $change }：约 { $rate } 行/秒（{ $gain } 倍），届时受限于{ $next }。
what-if-at-most = { $change }：至多 { $rate } 行/秒（{ $gain } 倍），届时{ $next }将成为限制。文件无法显示是否有其他环节更早成为限制。
what-if-more-lanes = { $change }：若数据库对每个通道的速度不变，最高可达 { $rate } 行/秒（{ $gain } 倍）；仍受限于{ $next }。
what-if-unknown = { $change }：未知。其他环节的时间都花在等待上，文件无法显示它们能有多快。

## 标题与标签

heading-advice = 其他建议
heading-what-if = 还能多快
heading-rates = 每秒行数
heading-part = 组件
heading-busy = 忙碌
heading-lane = 通道
heading-rows = 行数
heading-rate = 行/秒
heading-queued = 排队行数
heading-over-time = 随时间变化，最高 { $highest } 行/秒
label-limit = 限制所在
label-busy = 忙碌
label-full = 积压
label-not-seen = 不可见
label-rows-queued = { $rows } 行
label-row-time = 每行 { $time }
label-lane-figures = { $rows } 行，{ $rate } 行/秒
label-all-lanes = 全部通道
label-local-time = 客户端本地时间
label-log-only = 仅依据日志 · { $time }，客户端本地时间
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
script-none-in-region = 本页没有该区域的记录。同一时段的记录：{ $count } 条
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
script-time-on-critical-path = 关键路径上的耗时
script-swimlanes = 泳道图
script-task-lane = 任务 { $task }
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
script-operators = 状态算子（耗时为所有任务之和）
script-operator = 算子
script-operator-rows = 总行数
script-operator-updated = 更新
script-operator-removed = 删除
script-operator-dropped = 丢弃
script-operator-update = 更新耗时
script-operator-removal = 清理耗时
script-operator-commit = 提交耗时
script-operator-memory = 内存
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
lineage-unresolved-count = SQL 中未能解析的部分：{ $count }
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
lineage-unresolved = SQL 中未能解析的部分
script-lineage-columns = 列
script-lineage-column = 列
script-lineage-comes-from = 来源
script-lineage-upstream = 上游数据集：{ $count }
script-lineage-downstream = 下游数据集：{ $count }
script-lineage-unlisted = 未列出的列：{ $count }
script-lineage-nearest = 共 { $total } 个节点，显示最近的 { $shown } 个；+n 表示还有更多相邻节点。
script-lineage-no-match = 没有该名称的节点。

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
check-stat-of-stage = { $stage } { $stat }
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
check-unsteady = 增幅过大，不能通过；但本次运行或基线的波动太大，无法确认。请再运行一次。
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

comparison-title = 与基线对比
comparison-caption = { $runs } 次运行，{ $records } 条记录
    .spark = { $runs } 次运行，{ $records } 个批次
    .otlp = { $runs } 次运行，{ $records } 条链路
    .openlineage = { $runs } 份基线，{ $records } 次运行
comparison-curves = 之前与现在各分位数的延迟
comparison-this-run = 本次运行
comparison-baseline-dashed = 基线（虚线）
comparison-changes = 变化
comparison-metric = 指标
comparison-before = 之前
comparison-now = 现在
comparison-change = 变化
comparison-no-regression = 未退化
comparison-undecided = 无法判定
comparison-regression = 退化
comparison-interval = { $confidence } 区间：{ $low } 至 { $high }

## 依据延迟的结论、发现与说明

