/** Where anywidget hands over. With no server to import from, each module becomes a blob. */

const IMPORT = /^(import [^;]* from )"\.\/(\w+)\.js"/gm;

export default () => {
  /** @type {Record<string, string>} */
  const urls = {};
  /** @param {Record<string, string>} sources @param {string} name @returns {string} */
  const locate = (sources, name) =>
    (urls[name] ??= URL.createObjectURL(
      new Blob(
        [sources[name].replace(IMPORT, (_, head, next) => `${head}"${locate(sources, next)}"`)],
        {
          type: "text/javascript",
        },
      ),
    ));
  return {
    initialize: () => () => Object.values(urls).forEach(URL.revokeObjectURL),
    /** @param {{model: import("./notebook.js").Model, el: HTMLElement}} cell */
    render: async ({ model, el }) =>
      (await import(locate(model.get("_modules"), "notebook"))).mount(model, el),
  };
};
