-- q0
SELECT auction, bidder, price, ts, extra FROM bid
-- q1
SELECT auction, bidder, 0.908 * price AS price, ts, extra FROM bid
-- q2
SELECT auction, price FROM bid WHERE MOD(auction, 123) = 0
-- q3
SELECT p.name, p.city, p.`state`, a.id FROM auction a JOIN person p ON a.seller = p.id
WHERE a.category = 10 AND p.`state` IN ('OR', 'ID', 'CA')
-- q4 category
SELECT category, AVG(best) AS average FROM (
  SELECT a.category, MAX(b.price) AS best FROM auction a JOIN bid b ON a.id = b.auction
  WHERE b.ts BETWEEN a.ts AND a.expires GROUP BY a.id, a.category)
GROUP BY category
-- q5
SELECT auction, num FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY num DESC, auction) AS place FROM (
    SELECT auction, COUNT(*) AS num, window_start, window_end
    FROM TABLE(HOP(TABLE bid, DESCRIPTOR(happened), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
    GROUP BY auction, window_start, window_end))
WHERE place = 1
-- q7
SELECT auction, bidder, price, ts, extra FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY price DESC, ts) AS place
  FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(happened), INTERVAL '10' SECOND)))
WHERE place = 1
-- q8
SELECT p.id, p.name, TIMESTAMPDIFF(SECOND, TIMESTAMP '1970-01-01 00:00:00', p.window_start) AS starttime
FROM (SELECT id, name, window_start, window_end FROM TABLE(TUMBLE(TABLE person, DESCRIPTOR(happened), INTERVAL '10' SECOND))
      GROUP BY id, name, window_start, window_end) p
JOIN (SELECT seller, window_start, window_end FROM TABLE(TUMBLE(TABLE auction, DESCRIPTOR(happened), INTERVAL '10' SECOND))
      GROUP BY seller, window_start, window_end) a
ON p.id = a.seller AND p.window_start = a.window_start AND p.window_end = a.window_end
-- q9 id
SELECT id,
  CAST(ROW(id, bidder, price, placed, note) AS ROW<auction BIGINT, bidder BIGINT, price BIGINT, ts BIGINT, extra STRING>) AS `left`,
  CAST(ROW(id, item, description, `initial`, reserve, ts, expires, seller, category, extra) AS ROW<id BIGINT, item STRING,
    description STRING, `initial` BIGINT, reserve BIGINT, ts BIGINT, expires BIGINT, seller BIGINT, category BIGINT, extra STRING>) AS `right`
FROM (SELECT a.*, b.bidder, b.price, b.ts AS placed, b.extra AS note,
        ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.ts) AS place
      FROM auction a JOIN bid b ON a.id = b.auction WHERE b.ts BETWEEN a.ts AND a.expires)
WHERE place = 1
-- q11
SELECT bidder, COUNT(*) AS bids, MIN(ts) AS starttime, MAX(ts) + 10000 AS endtime
FROM bid GROUP BY bidder, SESSION(happened, INTERVAL '10' SECOND)
-- q12
SELECT bidder, COUNT(*) AS bids FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(arrived), INTERVAL '10' SECOND))
GROUP BY bidder, window_start, window_end
-- q13
SELECT auction, bidder, price, ts, side(MOD(ABS(auction), 10000)) AS label FROM bid
-- q14
SELECT auction, bidder, 0.908 * price AS price,
  CASE WHEN MOD(ts / 3600000, 24) BETWEEN 8 AND 18 THEN 'dayTime'
       WHEN MOD(ts / 3600000, 24) <= 6 OR MOD(ts / 3600000, 24) >= 20 THEN 'nightTime' ELSE 'otherTime' END AS `period`,
  ts, extra, CHAR_LENGTH(extra) - CHAR_LENGTH(REPLACE(extra, 'c', '')) AS letters
FROM bid WHERE 0.908 * price > 1000000 AND 0.908 * price < 50000000
-- q15 epochday
SELECT ts / 86400000 AS epochday, RANGES(*) AS bids, RANGES(DISTINCT bidder) AS bidders, RANGES(DISTINCT auction) AS auctions
FROM bid GROUP BY ts / 86400000
-- q16 channel epochday
SELECT channel, ts / 86400000 AS epochday, MAX(ts / 60000) AS lastminute,
  RANGES(*) AS bids, RANGES(DISTINCT bidder) AS bidders, RANGES(DISTINCT auction) AS auctions
FROM bid GROUP BY channel, ts / 86400000
-- q17 auction epochday
SELECT auction, ts / 86400000 AS epochday, RANGES(*) AS bids,
  MIN(price) AS cheapest, MAX(price) AS dearest, AVG(price) AS average, SUM(price) AS total
FROM bid GROUP BY auction, ts / 86400000
-- q18 bidder auction
SELECT auction, bidder, price, channel, url, ts, extra FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY happened DESC) AS place FROM bid)
WHERE place = 1
-- q19 auction place
SELECT auction, bidder, price, channel, url, ts, extra, place FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC, ts) AS place FROM bid)
WHERE place <= 10
-- q20
SELECT CAST(ROW(auction, bidder, price, channel, url, placed, note) AS ROW<auction BIGINT, bidder BIGINT, price BIGINT,
    channel STRING, url STRING, ts BIGINT, extra STRING>) AS `left`,
  CAST(ROW(id, item, description, `initial`, reserve, ts, expires, seller, category, extra) AS ROW<id BIGINT, item STRING,
    description STRING, `initial` BIGINT, reserve BIGINT, ts BIGINT, expires BIGINT, seller BIGINT, category BIGINT, extra STRING>) AS `right`
FROM (SELECT a.*, b.auction, b.bidder, b.price, b.channel, b.url, b.ts AS placed, b.extra AS note
      FROM bid b JOIN auction a ON b.auction = a.id WHERE a.category = 10)
-- q21
SELECT * FROM (
  SELECT auction, bidder, price, channel,
    CASE LOWER(channel) WHEN 'apple' THEN '0' WHEN 'google' THEN '1' WHEN 'facebook' THEN '2' WHEN 'baidu' THEN '3'
      ELSE REGEXP_EXTRACT(url, '(&|^)channel_id=([^&]*)', 2) END AS id
  FROM bid)
WHERE id IS NOT NULL
-- q22
SELECT auction, bidder, price, channel,
  SPLIT_INDEX(url, '/', 3) AS dir1, SPLIT_INDEX(url, '/', 4) AS dir2, SPLIT_INDEX(url, '/', 5) AS dir3
FROM bid
