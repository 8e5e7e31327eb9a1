/** What the queue's bar tells the viewer, which is another component with its own scripts. */

export const steps = {
  /** The id of the row that the bar names. */
  named: "",
  /** Settles once the named row is drawn, or has to wait for Python. @type {(serial: number) => Promise<void>} */
  onStep: async () => {},
};
