-- q0
select auction, bidder, price, ts, extra from bid
-- q1
select auction, bidder, 0.908 * price price, ts, extra from bid
-- q2
select auction, price from bid where auction % 123 = 0
-- q3
select p.name, city, state, a.id from auction a join person p on seller = p.id where category = 10 and state in ('OR', 'ID', 'CA')
-- q4
select category, (sum(best) // count(*))::bigint average from (
  select category, max(price) best from auction a join bid b on id = b.auction where b.ts between a.ts and expires group by id, category)
group by category
-- q5
select auction, num from (
  select auction, ts // 2000 - back slide, count(*) num from bid, range(5) r(back) where auction > 0 group by all)
qualify row_number() over (partition by slide order by num desc, auction) = 1
-- q7
select auction, bidder, price, ts, extra from bid where auction > 0
qualify row_number() over (partition by ts // 10000 order by price desc, ts) = 1
-- q8
select id, name, ts // 10000 * 10 starttime from person p
where id > 0 and exists (from auction a where seller = p.id and a.ts // 10000 = p.ts // 10000)
-- q9
select {auction: b.auction, bidder: bidder, price: price, ts: b.ts, extra: b.extra} "left", a "right"
from auction a join bid b on id = b.auction where b.ts between a.ts and expires
qualify row_number() over (partition by id order by price desc, b.ts) = 1
-- q11
select bidder, count(*) bids, min(ts) starttime, max(ts) + 10000 endtime from (
  select *, count_if(pause >= 10000) over (partition by bidder order by ts) run from (
    select bidder, ts, coalesce(ts - lag(ts) over (partition by bidder order by ts), 0) pause from bid where bidder > 0))
group by bidder, run
-- q12
select bidder, count(*) bids from bid group by bidder
-- q13
select auction, bidder, price, ts, label from bid join side on abs(auction) % 10000 = id
-- q14
select auction, bidder, 0.908 * price price,
  case when hour(epoch_ms(ts)) between 8 and 18 then 'dayTime' when hour(epoch_ms(ts)) in (7, 19) then 'otherTime' else 'nightTime' end "period",
  ts, extra, len(regexp_extract_all(extra, 'c')) letters
from bid where 0.908 * bid.price > 1000000 and 0.908 * bid.price < 50000000
-- q15
select ts // 86400000 epochday, RANGES(*) bids, RANGES(distinct bidder) bidders, RANGES(distinct auction) auctions from bid group by all
-- q16
select channel, ts // 86400000 epochday, max(ts) // 60000 lastminute,
  RANGES(*) bids, RANGES(distinct bidder) bidders, RANGES(distinct auction) auctions from bid group by all
-- q17
select auction, ts // 86400000 epochday, RANGES(*) bids, min(price) cheapest, max(price) dearest,
  (sum(price) // count(*))::bigint average, sum(price)::bigint total from bid group by all
-- q18
from bid qualify row_number() over (partition by bidder, auction order by ts desc) = 1
-- q19
select *, row_number() over (partition by auction order by price desc, ts) place from bid qualify place <= 10
-- q20
select b "left", a "right" from bid b join auction a on b.auction = id where category = 10
-- q21
select auction, bidder, price, channel,
  coalesce((list_position(['apple', 'google', 'facebook', 'baidu'], lower(channel)) - 1)::varchar, regexp_extract(url, '&channel_id=([^&]*)', 1)) id
from bid where id <> ''
-- q22
select auction, bidder, price, channel, split_part(url, '/', 4) dir1, split_part(url, '/', 5) dir2, split_part(url, '/', 6) dir3 from bid
-- revenue
with o as (from orders qualify serial = max(serial) over (partition by id)),
  c as (from customers qualify serial = max(serial) over (partition by id))
select tier, sum(cents)::bigint cents from o join c on o.customer = c.id where tier is not null group by tier
