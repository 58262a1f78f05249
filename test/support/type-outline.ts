import {
  type Checker,
  ModifierFlags,
  type Signature,
  SymbolFlags,
  type Type,
  TypeFlags,
  type Symbol as TypeSymbol,
} from "typescript/sync";

/** What a type is, as in `null | object`, and what each path below it is, as in `[".id", "number"]`. */
interface Outline {
  is: string;
  below: [path: string, is: string][];
}

interface Options {
  /** Types with a public name, which stands for them inside other types. */
  names?: Map<Type, string>;
  /** The value is sent as JSON, so what has a `toJSON` method stands for its result. */
  asJson?: boolean;
}

const LITERAL = /^("[^"]*"|-?[\d.]+|true|false)$/;
const MAX_TAG_LENGTH = 40;
const leaf = (is: string): Outline => ({ is, below: [] });

/** A bare `object`, `array` or `function` gets no line, since the paths below it say as much. */
function under(step: string, { is, below }: Outline): Outline["below"] {
  const deeper = below.map(([path, each]): [string, string] => [step + path, each]);
  return below.length > 0 && /^(object|array|function)$/.test(is) ? deeper : [[step, is], ...deeper];
}

/** Members with paths of the same kind are told apart by a literal field, as in `{kind="text"}`, or else by number. */
function unionOf(all: Outline[]): Outline {
  const distinct = new Map(all.map((each) => [JSON.stringify(each), each]));
  const members = [...distinct.keys()].sort().map((key) => distinct.get(key));
  const kinds = new Set(members.map(({ is }) => is));
  if (kinds.has("true") && kinds.has("false")) kinds.add("boolean");
  const isCovered = (is: string) => LITERAL.test(is) && kinds.has(typeof JSON.parse(is));
  const below = members.flatMap((member) => {
    const rivals = members.filter(({ is }) => is === member.is);
    if (rivals.length === 1) return member.below;
    const tag = member.below.find(
      ([path, is]) =>
        /^\.\w+$/.test(path) &&
        is.length <= MAX_TAG_LENGTH &&
        is.split(" | ").every((each) => LITERAL.test(each)) &&
        rivals.every((rival) => rival === member || !rival.below.some((line) => line[0] === path && line[1] === is)),
    );
    const label = tag ? `${tag[0].slice(1)}=${tag[1].replaceAll(" ", "")}` : rivals.indexOf(member) + 1;
    return under(`{${label}}`, member);
  });
  const shown = [...kinds].filter((is) => !isCovered(is));
  return { is: shown.sort().join(" | ") || "never", below };
}

/** One line for each path in `root`, by structure alone: no line holds the name of a file, or of a type of ours. */
export function outlineType(checker: Checker, root: Type, { names, asJson }: Options): Outline["below"] {
  const enclosing: Type[] = [];

  function outline(type: Type, isOptional = false): Outline {
    const members = membersOf(type).filter(({ flags }) => !(isOptional && flags & TypeFlags.Undefined));
    return members.length > 0 ? unionOf(members.map(outlineMember)) : leaf("undefined");
  }

  function membersOf(type: Type): readonly Type[] {
    if (type.isUnionType()) return type.getTypes().flatMap(membersOf);
    const toJson = asJson && type.getProperty("toJSON");
    const [signature] = toJson ? checker.getTypeOfSymbol(toJson).getCallSignatures() : [];
    return signature ? membersOf(signature.getReturnType()) : [type];
  }

  function outlineMember(type: Type): Outline {
    if (type.isErrorType()) throw new Error('A type does not resolve. Run "npm run typecheck".');
    if (type.isTypeParameter()) return leaf("generic");
    if (type.isLiteralType() && !type.isBigIntLiteralType()) return leaf(JSON.stringify(type.value));
    if (!type.isObjectType() && !type.isIntersectionType()) return leaf(checker.typeToString(type));
    const primitive = type.isIntersectionType() && type.getTypes().find((part) => !part.isObjectType());
    if (primitive) return outlineMember(primitive);
    if (enclosing.length > 0 && names?.has(type)) return leaf(names.get(type));
    if (enclosing.includes(type)) return leaf("recursive");
    enclosing.push(type);
    const result = outlineObject(type);
    enclosing.pop();
    return result;
  }

  function outlineObject(type: Type): Outline {
    const held = type.isTypeReference() ? checker.getTypeArguments(type) : [];
    if (checker.isArrayType(type)) return { is: "array", below: under("[]", outline(held[0])) };
    if (type.isTupleType()) return { is: "array", below: held.flatMap((each, at) => under(`[${at}]`, outline(each))) };
    const symbol = type.getSymbol();
    if (symbol && isBuiltIn(symbol)) {
      const parts = held.map((each) => outline(each));
      const is = parts.length > 0 ? `${symbol.name}<${parts.map((part) => part.is).join(", ")}>` : symbol.name;
      const step = (at: number) => (parts.length > 1 ? `<${at}>` : "<>");
      return { is, below: parts.flatMap(({ below }, at) => below.map(([path, each]) => [step(at) + path, each])) };
    }
    const calls = type.getCallSignatures();
    const below = [
      ...type.getProperties().filter(isPublic).flatMap(outlineProperty),
      ...type.getIndexInfos().flatMap((index) => under(`[${outline(index.keyType).is}]`, outline(index.valueType))),
      ...calls.flatMap((each, at) => outlineSignature(each, at > 0 ? `#${at + 1}` : "")),
      ...type.getConstructSignatures().flatMap((each, at) => outlineSignature(each, `.new${at > 0 ? at + 1 : ""}`)),
    ];
    return { is: calls.length > 0 ? "function" : "object", below: below.sort(([a], [b]) => (a < b ? -1 : +(a > b))) };
  }

  function outlineProperty(property: TypeSymbol): Outline["below"] {
    const isOptional = (property.flags & SymbolFlags.Optional) !== 0;
    // The name of a key that is a symbol ends in an id, which differs from run to run.
    const name = property.name.replace(/^__(@\w+)@\d+$/, "$1");
    return under(`.${name}${isOptional ? "?" : ""}`, outline(checker.getTypeOfSymbol(property), isOptional));
  }

  /** Parameters go by position, since no caller sees their names. */
  function outlineSignature(signature: Signature, step: string): Outline["below"] {
    const parameters = signature.getParameters().flatMap((parameter, at) => {
      const node = parameter.valueDeclaration?.resolve();
      const isOptional = node !== undefined && checker.isOptionalParameter(node);
      const dots = signature.hasRestParameter && at === signature.parameters.length - 1 ? "..." : "";
      const type = checker.getTypeOfSymbol(parameter);
      return under(`${step}(${dots}${at}${isOptional ? "?" : ""})`, outline(type, isOptional));
    });
    return [...parameters, ...under(`${step}()`, outline(signature.getReturnType()))];
  }

  return under("", outline(root));
}

/** A class or interface of the language, of Node.js or of a dependency. What `Omit` or zod derives is neither. */
function isBuiltIn({ flags, declarations }: TypeSymbol): boolean {
  const isNamed = (flags & (SymbolFlags.Class | SymbolFlags.Interface)) !== 0;
  return isNamed && declarations.some(({ path }) => /\/node_modules\/|^bundled:/.test(path));
}

function isPublic({ name, flags, valueDeclaration }: TypeSymbol): boolean {
  if (/^(__)?#/.test(name) || flags & SymbolFlags.Prototype) return false;
  return !(valueDeclaration?.resolve()?.modifierFlags & ModifierFlags.Private);
}
