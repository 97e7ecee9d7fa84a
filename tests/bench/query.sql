CREATE TABLE item(id INTEGER PRIMARY KEY, name TEXT, weight REAL);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 600000)
INSERT INTO item SELECT i, printf('item-%x', i * 2654435761 % 1000003), i % 977 FROM n;
CREATE INDEX item_name ON item(name);
SELECT count(*), sum(a.weight) FROM item a JOIN item b ON a.name = b.name;
SELECT substr(name, 1, 7), count(*) FROM item GROUP BY 1 ORDER BY 2 DESC LIMIT 1;
