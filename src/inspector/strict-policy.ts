// Fits the page's libraries to its content security policy, which allows no inline style and no eval.

// zod would otherwise probe for eval, which the browser reports as a violation.
Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });

const nonce = document.querySelector<HTMLElement>('link[rel=stylesheet]')?.nonce ?? '';
const createElement = document.createElement.bind(document);

// xterm.js makes style elements, and sets true colours through the style attribute.
document.createElement = ((tag: string, options?: ElementCreationOptions) => {
  const element = createElement(tag, options);
  if (tag === 'style') element.nonce = nonce;
  return element;
}) as typeof createElement;

HTMLSpanElement.prototype.setAttribute = function (name, value) {
  if (name === 'style') this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
};
