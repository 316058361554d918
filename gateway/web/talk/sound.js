/** Plays recordings. Phones allow sound only once the page has been touched. */

/** @type {AudioContext | null} */
let context = null;
let spoken = false;

function unlock() {
  context ??= new AudioContext();
  if (context.state !== "running") context.resume();
  // An iPhone speaks later only if it first spoke during a touch.
  if (!spoken) window.speechSynthesis?.speak(new SpeechSynthesisUtterance(""));
  spoken = true;
}

addEventListener("click", unlock, { capture: true });

/**
 * @param {Blob} recording
 * @returns {Promise<void>} settles when it has been played, or at once if the page may not sound yet
 */
export async function play(recording) {
  if (context?.state !== "running") return;
  const buffer = await context.decodeAudioData(await recording.arrayBuffer());
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  source.start();
  // `ended` never comes if the phone suspends the page's sound.
  await new Promise((resolve) => setTimeout(resolve, buffer.duration * 1000));
}
