-- A run in format 1 that was scored from arrays. Never edit this.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('settings','{"metrics": ["dice"], "tau": null, "smooth": 0.0, "include_background": false, "threshold": 0.5, "missing": "skip"}');
INSERT INTO "facts" VALUES('entries','[{"model": "prediction", "case": "case", "columns": {}, "reference": null, "prediction": null, "image": null, "roi": null}]');
INSERT INTO "facts" VALUES('versions','{"segviz": "0.1.0", "numpy": "2.4.6", "scipy": "1.17.1", "scikit-image": "0.26.0"}');
CREATE TABLE records (
    settings TEXT, model TEXT, "case" TEXT, record TEXT NOT NULL,
    PRIMARY KEY (settings, model, "case"));
INSERT INTO "records" VALUES('262fa4896fe51926','prediction','case','{"model": "prediction", "case": "case", "rows": [{"label": 1, "name": "", "status": "ok", "unit": "px", "tau": NaN, "dice": 0.75, "notes": [], "counts": [12, 4, 4], "tn": 44}], "notes": [], "error": "", "unit": "px", "spacing": [1.0, 1.0], "background": [], "is_explained": false, "digests": {}, "surveys": [], "plans": [], "meanings": {}}');
CREATE TABLE verdicts (
    model TEXT, "case" TEXT, structure TEXT,
    verdict TEXT NOT NULL DEFAULT '', note TEXT NOT NULL DEFAULT '', inputs TEXT NOT NULL,
    PRIMARY KEY (model, "case", structure));
INSERT INTO "verdicts" VALUES('prediction','case','label 1','unsure','from arrays','');
COMMIT;
