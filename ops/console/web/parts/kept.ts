import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** Like `useState`, but kept in the browser's history under `name`, so that Back and a reload find it again. */
export function useKept<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const last = useRef(initial);
  const [first] = useState(initial);
  const [, redraw] = useState({});
  const keep = (value: Value): void => history.replaceState({ ...history.state, [name]: value }, "");
  const isKept = name in Object(history.state);
  if (isKept) last.current = history.state[name];
  // A link within the page begins an entry that holds nothing yet.
  useLayoutEffect(() => void (isKept || last.current === first || keep(last.current)));
  return [
    last.current,
    (value) => {
      keep(value);
      redraw({});
    },
  ];
}
