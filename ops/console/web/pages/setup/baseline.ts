import { useLayoutEffect, useState } from "preact/hooks";

interface Baseline {
  isEdited: boolean;
  /** For the controls, which start afresh when the file has changed and nothing is typed in them. */
  key: string;
  onInput(): void;
  /** `send` is given what was stored when the edit began. After a refusal, to save again overrules a conflict. */
  save<Result>(send: (was: string) => Promise<Result>): Promise<Result>;
}

/** For a form that is saved whole. `stored` is its part of `reading`. */
export function useBaseline(reading: object, stored: unknown): Baseline {
  const now = JSON.stringify(stored);
  const [edit, setEdit] = useState<{ key: string; was: string; isRefused?: true }>();
  useLayoutEffect(() => setEdit((it) => (it?.isRefused ? { key: it.key, was: now } : it)), [reading]);
  return {
    isEdited: edit !== undefined,
    key: edit?.key ?? now,
    onInput: () => setEdit((it) => it ?? { key: now, was: now }),
    async save(send) {
      try {
        const result = await send(edit?.was ?? now);
        setEdit(undefined);
        return result;
      } catch (error) {
        setEdit((it) => it && { ...it, isRefused: true });
        throw error;
      }
    },
  };
}
