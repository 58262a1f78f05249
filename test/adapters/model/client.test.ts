import { getEventListeners, once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { hang, raw, reset, trickle } from "../../simulators/model.js";
import { completionFor, startRig } from "./rig.js";

const failed = (kind, problem) => ({ usage: null, failure: { kind, problem: expect.stringContaining(problem) } });

describe("a call that never went out is busy", () => {
  it("when nothing listens", async () => {
    const { simulator, ask } = await startRig();
    await simulator.close();
    expect(await ask()).toMatchObject({ status: null, ...failed("busy", "ECONNREFUSED") });
  });

  it("when the TLS handshake is reset", async () => {
    const server = createServer((socket) => socket.once("data", () => socket.resetAndDestroy()));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const { ask } = await startRig({ baseUrl: `https://127.0.0.1:${server.address().port}` });
    expect(await ask()).toMatchObject(failed("busy", "ECONNRESET"));
  });
});

describe("a call that went out is broken", () => {
  it.each([
    [undefined, null],
    ['{"choices":[', 200],
  ])("when the connection drops after %j, and is not sent again", async (after, status) => {
    const { simulator, ask } = await startRig();
    simulator.next(reset(after));
    expect(await ask()).toMatchObject({ status, ...failed("broken", "connection broke") });
    expect(await ask()).toHaveProperty("text");
    expect(simulator.calls).toHaveLength(2);
  });

  it.each([hang, trickle])("at its deadline, and hangs up (%#)", async (fault) => {
    const { simulator, clock, ask } = await startRig({ timeoutSeconds: 20 });
    simulator.next(fault());
    const completion = ask();
    const call = await simulator.call();
    await clock.advance(19_999);
    expect(await Promise.race([completion, "waiting"])).toBe("waiting");
    await clock.advance(1);
    expect(await completion).toMatchObject(failed("broken", "in time"));
    await call.closed;
  });

  it("when its caller aborts", async () => {
    const { simulator, ask } = await startRig();
    const caller = new AbortController();
    simulator.next(hang());
    const completion = ask({ signal: caller.signal });
    const call = await simulator.call();
    caller.abort();
    expect(await completion).toMatchObject(failed("broken", "cancelled"));
    await call.closed;
  });

  it("when the body passes 4 MiB", async () => {
    expect(await completionFor("x".repeat(4 * 1024 * 1024))).toMatchObject(failed("broken", "too large"));
  });
});

it("follows no redirect", async () => {
  const { simulator, ask } = await startRig();
  simulator.next(raw(307, "", { location: `${simulator.baseUrl}/chat/completions` }));
  expect(await ask()).toMatchObject(failed("bad_request", "redirect"));
  expect(simulator.calls).toHaveLength(1);
});

it("refuses an endpoint that is not its own", async () => {
  const { ask } = await startRig();
  expect(await ask({ endpoint: { id: "stranger" } })).toMatchObject(failed("bad_request", "route()"));
});

describe("calls over the concurrency limit", () => {
  it("wait their turn, and their deadline waits with them", async () => {
    const { simulator, clock, ask } = await startRig({ concurrency: 2, timeoutSeconds: 10 });
    simulator.next(hang(), hang(), "third");
    const completions = Promise.all([ask(), ask(), ask()]);
    await simulator.call(2);
    await clock.advance(10_000);
    expect((await completions).map(({ text, failure }) => text ?? failure.kind)).toEqual(["broken", "broken", "third"]);
  });

  it("leave at once when aborted, and send nothing", async () => {
    const { simulator, clock, ask } = await startRig({ concurrency: 1, timeoutSeconds: 10 });
    const caller = new AbortController();
    simulator.next(hang());
    const [first, second, third] = [ask(), ask({ signal: caller.signal, turn: "self" }), ask({ turn: "owner" })];
    await simulator.call();
    caller.abort();
    expect(await second).toMatchObject(failed("busy", "cancelled"));
    expect(await ask({ signal: caller.signal })).toMatchObject(failed("busy", "cancelled"));
    await clock.advance(10_000);
    await Promise.all([first, third]);
    expect(simulator.calls.map(({ turn }) => turn)).toEqual([undefined, "owner"]);
  });

  it("can share a signal, and leave no listener on it", async () => {
    const { ask } = await startRig({ concurrency: 4 });
    const { signal } = new AbortController();
    const completions = await Promise.all(Array.from({ length: 40 }, () => ask({ signal })));
    expect(completions.filter(({ text }) => text)).toHaveLength(40);
    expect(getEventListeners(signal, "abort")).toEqual([]);
  });

  it("are never sent once the client is closed", async () => {
    const { simulator, model, ask } = await startRig({ concurrency: 1 });
    simulator.next(hang());
    const completions = [ask(), ask()];
    await simulator.call();
    await model.close();
    const kinds = (await Promise.all([...completions, ask()])).map(({ failure }) => failure.kind);
    expect(kinds).toEqual(["broken", "busy", "busy"]);
    expect(simulator.calls).toHaveLength(1);
  });
});

it.each([
  [["一句"], 5],
  [["一句", "又一句"], 90],
])("waits for the embeddings of %j for %i seconds", async (texts, seconds) => {
  const { simulator, clock, model } = await startRig({ embeddings: { name: "vectors" } });
  const arrival = new Promise((arrived) => {
    simulator.embeddings = (body) => {
      arrived(body);
      return hang();
    };
  });
  const embedded = model.embedder().embed(texts, new AbortController().signal);
  await arrival;
  await clock.advance(seconds * 1000 - 1);
  expect(await Promise.race([embedded, "waiting"])).toBe("waiting");
  await clock.advance(1);
  expect(await embedded).toMatchObject(failed("broken", "in time"));
});
