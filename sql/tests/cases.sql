-- Each paragraph is a case. ">" lines are all of its column edges, where t.* stands for the rows of t.
-- "!" lines are parts of all that it leaves unresolved.

insert into clean (id, temp_c) select id, (temp_f - 32) * 5 / 9 from raw where temp_f is not null;
-- > raw.id identity clean.id, raw.temp_f transformation clean.temp_c, raw.temp_f filter clean.*

insert into clean select id, temp_f as temp from raw;
-- > raw.id identity clean.id, raw.temp_f identity clean.temp
-- ! clean has no schema

create table o (x int, y int); insert into o select b, a from t;
-- > t.b identity o.x, t.a identity o.y

create table o (x int) partitioned by (dt string, hr int);
insert overwrite table o partition (dt = '2026-03-02', hr) select a, hour(ts) from t;
-- > t.a identity o.x, t.ts transformation o.hr

insert overwrite o (x) select a from t;
-- > t.a identity o.x

create table o as select cast(a as bigint) as x, b::text as y, try_cast(c as date) z from t;
-- > t.a transformation o.x, t.b transformation o.y, t.c transformation o.z

create or replace view o (x, y) as select a, (b) from t;
-- > t.a identity o.x, t.b identity o.y

select a, b + 1 as c from t;
-- output o
-- > t.a identity o.a, t.b transformation o.c

select a from t;
-- output o, p
-- ! one declared output

select a from t;
-- ! one declared output

create table o as select l.a, r.b from t l left join u r on l.k = r.k and r.live;
-- > t.a identity o.a, u.b identity o.b, t.k join o.*, u.k join o.*, u.live join o.*

create table o as select k, t.a from t full join u using (k);
-- > t.k identity o.k, u.k identity o.k, t.a identity o.a, t.k join o.*, u.k join o.*

create table t (k int, a int); create table u (k int, b int); create table o as select * from t natural join u;
-- > t.k identity o.k, t.a identity o.a, u.b identity o.b, t.k join o.*, u.k join o.*

create table o as select e.name, m.name as boss from staff e join staff m on e.boss = m.id;
-- > staff.name identity o.name, staff.name identity o.boss, staff.boss join o.*, staff.id join o.*

create table o as select a from t left semi join u on t.k = u.k;
-- > t.a identity o.a, t.k join o.*, u.k join o.*

create table o as select a, t.b from t join u on t.k = u.k;
-- > t.b identity o.b, t.k join o.*, u.k join o.*
-- ! column a is ambiguous: it could be from t or u

create table u (k int, a int); create table o as select a, b from t, u;
-- > u.a identity o.a, t.b identity o.b

create table o as select y from (select x * 2 as y, unused from (select a as x, unused from t where f > 0) i) m;
-- > t.a transformation o.y, t.f filter o.*

create table o as select a from (select * from t) s;
-- > t.a identity o.a

create table o as select a, (select max(u.b) from u where u.k = t.k) as top from t;
-- > t.a identity o.a, u.b aggregation o.top, u.k filter o.*, t.k filter o.*

create table o as select a from t where k in (select k from u) and exists (select v.z from v where v.k = t.k);
-- > t.a identity o.a, t.k filter o.*, u.k filter o.*, v.k filter o.*

create table o as select a as x, 1 as y from t union all select b, c from u union select d, null from v;
-- > t.a identity o.x, u.b identity o.x, v.d identity o.x, u.c identity o.y

create table o as select a from t except select b from u;
-- > t.a identity o.a, u.b filter o.*

create table o as select a, b from t union all by name select c as b from u;
-- > t.a identity o.a, t.b identity o.b, u.c identity o.b

create table o as select a from t union all select * from u;
-- > t.a identity o.a
-- ! no schema for u

create table o as with s as (select k, sum(a) as total from t group by k), idle as (select z from u where y)
select total / 2 as half, k from s;
-- > t.a aggregation o.half, t.k identity o.k, t.k grouping o.*

with t (x) as (select a from t) insert into o (y) select x from t;
-- > t.a identity o.y

create table o as with recursive up (id, depth) as (
select id, 0 from node union all select n.parent, depth + n.weight from up join node n on n.id = up.id) select * from up;
-- > node.id identity o.id, node.parent identity o.id, node.weight transformation o.depth, node.id join o.*, node.parent join o.*

create table o as select sum(a) over (partition by k order by ts) as running, rank() over w as place from t window w as (order by b);
-- > t.a aggregation o.running, t.k window o.running, t.ts window o.running, t.b transformation o.place

create table o as select lag(a) over (order by ts) as before from t qualify row_number() over (partition by k) = 1;
-- > t.a transformation o.before, t.ts window o.before, t.k filter o.*

create table o as select lower(k) as key, count(*) as n, count(distinct a) filter (where ok) as m from t group by 1 having min(b) > 0;
-- > t.k transformation o.key, t.a aggregation o.m, t.ok filter o.m, t.k grouping o.*, t.b filter o.*

create table o as select year(ts) as y, max(a) + b as m from t group by y, b order by m limit 3;
-- > t.ts transformation o.y, t.a aggregation o.m, t.b transformation o.m, t.ts grouping o.*, t.b grouping o.*, t.a sort o.*, t.b sort o.*

create table o as select case when a > 0 then b else c end as x, case k when 1 then 'one' end as y from t;
-- > t.a transformation o.x, t.b transformation o.x, t.c transformation o.x, t.k transformation o.y

INSERT INTO Lake.Sales.O (X) SELECT lake.sales.T.A + sales.t.b + T.c FROM LAKE.sales.t;
-- > lake.sales.t.a transformation lake.sales.o.x, lake.sales.t.b transformation lake.sales.o.x, lake.sales.t.c transformation lake.sales.o.x

create table `My Db`.`订单` as select "Unit Price", `select` as "a.b" from "Raw"."T";
-- > Raw.T.Unit Price identity My Db.订单.Unit Price, Raw.T.select identity My Db.订单.a.b

create table o as select *, a + 1 as b from t;
-- > t.a transformation o.b
-- ! * cannot be expanded: there is no schema for t

insert into o (x, y, z) select a, u.*, b from u;
-- > u.a identity o.x
-- ! no schema for u

create table o as select s.* from s; create table s as select a from t;
-- > t.a identity s.a, s.a identity o.a

create table t (a int, b int, c int); create table o as select * except (b) replace (c * 2 as c) from t;
-- > t.a identity o.a, t.c transformation o.c

create table o as select item, s.price.amount as cost from t s lateral view explode(items) e as item;
-- > t.items transformation o.item, t.price transformation o.cost

create table o as select x from t cross join unnest(t.tags) as u (x);
-- > t.tags transformation o.x

create table o as select dateadd(day, 1, d) as due, day, transform(xs, x -> x + k) as ys, current_date as today from t;
-- > t.d transformation o.due, t.day identity o.day, t.xs transformation o.ys, t.k transformation o.ys

create table o as select a + b from t;
-- ! has no name

create table t (a int); create table o as select b from t;
-- > t.b identity o.b
-- ! the schema of t has no column b

create table t (a int); create table u (a int); create table o as select b from t, u;
-- ! no table has a column b

create table o (x int); insert into o select a, b from t;
-- ! the query has 2 columns and o has 1

selec oops from; create table o as select a, ';' as b from t; select 'unended
-- > t.a identity o.a
-- ! does not parse: Expected, does not parse: Unterminated

merge into o using t on o.k = t.k when matched then update set a = t.a;
-- ! MERGE

use db1; create table t as select a from s; use db2; create table t as select b from db1.s;
-- > db1.s.a identity db1.t.a, db1.s.b identity db2.t.b

create table s (a int, z int); alter table s add column b int; alter table s drop column z; alter table s rename to t;
-- > s.a identity t.a, s.b identity t.b

create table wh.main.t__dbt_tmp as select a from wh.raw.s; alter table wh.main.t__dbt_tmp rename to t;
-- > wh.raw.s.a identity wh.main.t__dbt_tmp.a, wh.main.t__dbt_tmp.a identity wh.main.t.a

cache table c as select a from s; create table o clone c;
-- > s.a identity c.a, c.a identity o.a

create table c (id int); create table o as select (select max(amt) from p where cid = id) as m from c;
-- > p.amt aggregation o.m, p.cid filter o.*
-- ! column id is ambiguous

create table o as select a + b as c, c * 2 as d, upper(n) as n, length(n) as l, sysdate as at from s;
-- > s.a transformation o.c, s.b transformation o.c, s.n transformation o.n, s.n transformation o.l
-- ! column c is ambiguous

create table o as select i.sku from t, unnest(t.items) i;
-- > t.items transformation o.sku

create table o as select id, f.value as v from s, lateral flatten(input => s.arr) f;
-- > s.id identity o.id, s.arr transformation o.v

create table if not exists db.o using delta partitioned by (dt) as select a from s where b = 'it''s';
insert into p with label l1 (x) select a from s;
create table q properties ("replication_num" = "1") as select a from s;
create table r (k int) duplicate key (k) distributed by hash (k) buckets 1; insert into r select a from s;
-- > s.a identity db.o.a, s.b filter db.o.*, s.a identity p.x, s.a identity q.a, s.a identity r.k

delete from t using s where t.id = s.id;
-- ! not followed

create table o as with s as (select k from t) select k from s where k in (select k from u);
-- > t.k identity o.k, t.k filter o.*, u.k filter o.*

create table o as select t.items[n].sku as sku, substring(a from b) as s, extract(year from d) as y, e between f and 9 as g from t
where h like i and j in (1, k) group by rollup (l);
-- > t.items transformation o.sku, t.n transformation o.sku, t.a transformation o.s, t.b transformation o.s, t.d transformation o.y
-- > t.e transformation o.g, t.f transformation o.g, t.h filter o.*, t.i filter o.*, t.j filter o.*, t.k filter o.*, t.l grouping o.*

create table o as select convert(bigint, a) as a, convert(varchar(10), upper(b), 120) as b, try_convert([decimal](9, 2), s.c) as c,
convert(nvarchar(max), d) as d, convert(int, date) as e from s;
-- > s.a transformation o.a, s.b transformation o.b, s.c transformation o.c, s.d transformation o.d, s.date transformation o.e

create table o as select convert(a, signed) as a, convert(date, char) as b, convert(time(c), char(8)) as c, convert(text using utf8) as d from s;
-- > s.a transformation o.a, s.date transformation o.b, s.c transformation o.c, s.text transformation o.d

create table o as select datediff_big(mcs, a, b) as a, datepart(iso_week, c) as c, date_trunc(qtr, d) as d, dateadd(d, 1, e) as e from s;
-- > s.a transformation o.a, s.b transformation o.a, s.c transformation o.c, s.d transformation o.d, s.e transformation o.e

create table o as select date_trunc(d, isoyear) as a, date_trunc(day, week(monday)) as b, dateadd(y, 1, 'dd') as c, datediff(day, e) as e,
normalize(f, nfkc) as f from s;
-- > s.d transformation o.a, s.day transformation o.b, s.y transformation o.c, s.day transformation o.e, s.e transformation o.e
-- > s.f transformation o.f

create table live (a int); create table next as select a from s; alter table live swap with next;
-- > s.a identity next.a, next.a identity live.a, live.a identity next.a

create table next as select a from s; rename table next to live;
-- > s.a identity next.a, next.a identity live.a

begin; set search_path = x; truncate table t; delete from t where a > 1; grant select on t to bob; create index i on t (a);
drop table u; commit;

call refresh_all(); delete from t where id in (select id from s); alter view v as select a from s; copy t from 'file.csv';
alter table t attach partition p for values in (1);
-- ! CALL refresh_all, DELETE FROM t, ALTER VIEW v, COPY t, ATTACH PARTITION

create table o as select trunc(a, month) as a from s;
-- > s.a transformation o.a

insert into t (a) output inserted.a into audit (a) select a from s; delete from s output deleted.a into archive;
create schema b clone a;
-- > s.a identity t.a
-- ! OUTPUT inserted.a INTO audit, DELETE FROM s, CREATE SCHEMA b
