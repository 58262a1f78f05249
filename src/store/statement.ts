import type { Compilable, CompiledQuery } from "kysely";
import type { Db, Session } from "./store.js";

class Slot {
  constructor(
    readonly name: string,
    readonly row: number = 0,
  ) {}
}

function slotsFor(names: string[], row?: number): object {
  return Object.fromEntries(names.map((name) => [name, new Slot(name, row)]));
}

/** Keeps one query for each database, since their SQL differs, and for each shape of the arguments. */
function compiler<Row>(): (db: Db, shape: string | number, build: () => Compilable<Row>) => CompiledQuery<Row> {
  const byDb = new WeakMap<Db, Map<string | number, CompiledQuery<Row>>>();
  return (db, shape, build) => {
    const known = byDb.get(db)?.get(shape);
    if (known) return known;
    const compiled = build().compile();
    byDb.set(db, (byDb.get(db) ?? new Map()).set(shape, compiled));
    return compiled;
  };
}

/**
 * A query that is built once, since building costs more than running. `build` is given placeholders in the shape of
 * the arguments, so it may pass them to Kysely but never look at them.
 */
export function statement<Args extends object, Row>(
  build: (db: Db, args: Args) => Compilable<Row>,
): (session: Session, args: Args) => Promise<Row[]> {
  const compiledFor = compiler<Row>();
  return async ({ db }, args) => {
    const names = Object.keys(args);
    const compiled = compiledFor(db, names.join(), () => build(db, slotsFor(names) as Args));
    const parameters = compiled.parameters.map((it) => (it instanceof Slot ? args[it.name as keyof Args] : it));
    return (await db.executeQuery<Row>({ ...compiled, parameters })).rows;
  };
}

/** As `statement`, for several rows with the same keys. One query is kept for each number of rows, so bound that. */
export function batchInsert<Row extends object>(
  build: (db: Db, rows: Row[]) => Compilable,
): (session: Session, rows: readonly Row[]) => Promise<void> {
  const compiledFor = compiler();
  return async ({ db }, rows) => {
    const compiled = compiledFor(db, rows.length, () =>
      build(
        db,
        rows.map((row, at) => slotsFor(Object.keys(row), at) as Row),
      ),
    );
    const parameters = compiled.parameters.map((it) =>
      it instanceof Slot ? rows[it.row]?.[it.name as keyof Row] : it,
    );
    await db.executeQuery({ ...compiled, parameters });
  };
}

/** The one row that a query is known to return. */
export function only<Row>(rows: Row[]): Row {
  if (!rows[0]) throw new Error("The store lacks a row that it must have");
  return rows[0];
}
