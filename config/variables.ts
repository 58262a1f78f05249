export type Variables = (name: string) => string | undefined;

/** Replaces each `${NAME}`, once: what a variable holds is never read again. A doubled `$` keeps the text as it is. */
export function substitute(text: string, variables: Variables, complain: (message: string) => void): string {
  return text.replace(/\$(\$?)\{([^{}]*)\}/g, (whole, escaped: string, name: string) => {
    if (escaped) return whole.slice(1);
    if (!/^[A-Za-z_]\w*$/.test(name)) {
      complain(`has a \${…} that is no variable's name; write \${NAME}, or $\${ for the characters themselves`);
      return whole;
    }
    const value = variables(name);
    if (value === undefined) {
      complain(`${name} is not set; add the line ${name}=… to .env beside this file, or set it in the environment`);
    }
    return value ?? whole;
  });
}

/** Text that `substitute` gives back as it is, without reading any variable. */
export function escapeVariables(text: string): string {
  return text.replace(/\$\{[^{}]*\}/g, (whole) => `$${whole}`);
}
