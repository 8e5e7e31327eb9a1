-- A run of format 1 whose masks are arrays of one NPZ. Never edit this.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('settings','{"metrics": ["dice"], "tau": null, "smooth": 0.0, "include_background": false, "threshold": 0.5, "missing": "skip"}');
INSERT INTO "facts" VALUES('entries','[{"model": "prediction", "case": "a", "columns": {}, "reference": ["../p.npz:truth", "/project/p.npz:truth"], "prediction": ["../p.npz:raw", "/project/p.npz:raw"], "image": null, "roi": null}]');
INSERT INTO "facts" VALUES('versions','{"segviz": "0.2.0", "numpy": "2.4.6", "scipy": "1.17.1", "scikit-image": "0.26.0"}');
INSERT INTO "facts" VALUES('digests','{"/project/p.npz 838 1798682831929865944 1798682831929865944": "eb943cbad211242fb0da0ac6b497b6cab004a4bf9e1d8e813895bca9be3fd5d6"}');
CREATE TABLE records (
    settings TEXT, model TEXT, "case" TEXT, record TEXT NOT NULL,
    PRIMARY KEY (settings, model, "case"));
INSERT INTO "records" VALUES('262fa4896fe51926','prediction','a','{"model": "prediction", "case": "a", "rows": [{"label": 1, "name": "", "status": "ok", "unit": "px", "tau": NaN, "dice": 0.6666666666666666, "notes": [], "counts": [2, 2, 0], "tn": 0, "findings": [{"finding": "too thick", "text": "the boundary runs about 0.7 pixels outside the reference''s all round (100% of its size).", "effect": {"dice": 0.33333333333333337}}]}], "notes": [], "error": "", "unit": "px", "spacing": [1.0, 1.0], "background": [0, 0, 2], "is_explained": true, "digests": {"reference": "eb943cbad211242fb0da0ac6b497b6cab004a4bf9e1d8e813895bca9be3fd5d6", "prediction": "eb943cbad211242fb0da0ac6b497b6cab004a4bf9e1d8e813895bca9be3fd5d6", "roi": "", "segviz": "0.2.0", "numpy": "2.4.6", "scipy": "1.17.1", "scikit-image": "0.26.0"}, "surveys": [{"coding": "greys", "values": [1], "names": {}, "colours": {}, "white": null, "is_full": false, "form": ""}, {"coding": "greys", "values": [1], "names": {}, "colours": {}, "white": null, "is_full": true, "form": ""}], "plans": [[[], null], [[], null]], "meanings": {}}');
CREATE TABLE verdicts (
    model TEXT, "case" TEXT, structure TEXT,
    verdict TEXT NOT NULL DEFAULT '', note TEXT NOT NULL DEFAULT '', inputs TEXT NOT NULL,
    PRIMARY KEY (model, "case", structure));
INSERT INTO "verdicts" VALUES('prediction','a','label 1','model wrong','','eb943cbad211eb943cbad211');
COMMIT;
