import { describe, expect, it } from "vitest";
import { bindingWith, lookOf } from "../../../../src/features/stage/avatar.js";
import { mouthAfter, volumeOf } from "../../../../src/features/stage/lip-sync.js";
import { advance, MAX_WAITING, NO_SHOW, offer } from "../../../../src/features/stage/show.js";

/** Each line's text is its priority and a number. */
const showOf = (...texts) =>
  texts.reduce((show, text) => offer(show, Object({ text, priority: text.split(" ")[0] }), 0), NO_SHOW);

function played(show, now = 0) {
  return show.playing ? [show.playing.text, ...played(advance(show, now), now)] : [];
}

describe("a show", () => {
  it("lets a line finish, and then takes replies before asides, each in order", () => {
    const show = showOf("aside 1", "aside 2", "reply 1", "reply 2");
    expect(played(show)).toEqual(["aside 1", "reply 1", "reply 2", "aside 2"]);
  });

  it("cuts ordinary talk short for a paid answer, but not another paid answer", () => {
    expect(played(showOf("reply 1", "reply 2", "paid 1", "paid 2"))).toEqual(["paid 1", "paid 2", "reply 2"]);
  });

  it("drops what has waited too long, a paid answer last", () => {
    const show = showOf("paid 1", "aside 1", "reply 1", "paid 2");
    expect(played(show, 20_000)).toEqual(["paid 1", "paid 2", "reply 1"]);
    expect(played(show, 60_000)).toEqual(["paid 1", "paid 2"]);
    expect(played(show, 600_000)).toEqual(["paid 1"]);
  });

  it("makes room in a full queue for what matters more", () => {
    const { waiting } = showOf(...Array.from({ length: 50 }, (_, at) => `aside ${at}`), "reply 1");
    expect(waiting).toHaveLength(MAX_WAITING);
    expect(waiting[0].text).toBe("reply 1");
  });
});

describe("bindings", () => {
  const avatar = {
    states: { idle: { image: "idle" }, thinking: { image: "think" }, asleep: { fallback: "thinking" } },
    emotions: { happy: { image: "happy" }, smug: { expression: "f01", fallback: "happy" } },
    gestures: { wave: { fallback: "greet" }, greet: { fallback: "wave" } },
  };

  it.each([
    ["speaking", "smug", "happy"],
    ["thinking", "unheard-of", "think"],
    ["speaking", "constructor", "idle"],
    ["asleep", null, "think"],
  ] as const)("show %s and %s as %s", (state, emotion, image) => {
    expect(lookOf(avatar, { state, emotion }, "image")?.image).toBe(image);
  });

  it("end a circle of fallbacks", () => {
    expect(bindingWith(avatar.gestures, "wave", "move")).toBeUndefined();
  });
});

describe("the mouth", () => {
  it("ignores hiss, opens wider for a louder sound, and shuts more slowly than it opens", () => {
    const settled = (peak) => mouthAfter(0, volumeOf(Float32Array.of(peak, -peak)), 1000);
    expect(settled(0.01)).toBe(0);
    expect(settled(0.05)).toBeLessThan(settled(0.1));
    expect(settled(1)).toBeCloseTo(1);
    expect(mouthAfter(0, 1, 16)).toBeGreaterThan(1 - mouthAfter(1, 0, 16));
  });
});
