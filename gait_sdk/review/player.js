// Plays the skeletons that are on screen. A clip is int8 [frames, 17, 2], with -128 for a missing joint.
const { bones, clips } = JSON.parse(document.getElementById("data").textContent);
const speed = document.getElementById("speed");
const onScreen = new Set();
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) onScreen[isIntersecting ? "add" : "delete"](target);
});
for (const canvas of document.querySelectorAll("canvas")) observer.observe(canvas);
if (matchMedia("(prefers-reduced-motion: reduce)").matches) speed.value = "0";

function colour(a, b) {
  if (Math.min(a, b) < 5 || a % 2 !== b % 2) return "#888";
  return a % 2 ? "#2b7bd6" : "#e8772e";
}

function draw(canvas, seconds) {
  const clip = clips[canvas.dataset.clip];
  clip.values ??= Int8Array.from(atob(clip.points), (character) => character.charCodeAt(0));
  const frame = Math.floor(seconds * clip.fps) % (clip.values.length / 34);
  const joint = (number) => clip.values.subarray(34 * frame + 2 * number, 34 * frame + 2 * number + 2);
  canvas.width = canvas.clientWidth * devicePixelRatio; // which also clears it
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  const scale = canvas.height / 200;
  pen.setTransform(scale, 0, 0, scale, canvas.width / 2, canvas.height / 2);
  pen.lineWidth = 3;
  pen.lineCap = "round";
  for (const [a, b] of bones) {
    if (joint(a)[0] === -128 || joint(b)[0] === -128) continue;
    pen.strokeStyle = colour(a, b);
    pen.beginPath();
    pen.moveTo(...joint(a));
    pen.lineTo(...joint(b));
    pen.stroke();
  }
}

// Stills for the first screen and for printing, which do not wait for an animation frame.
for (const canvas of [...document.querySelectorAll("canvas")].slice(0, 100)) draw(canvas, 0);

let seconds = 0;
let last;
requestAnimationFrame(function play(now) {
  seconds += ((now - (last ?? now)) / 1000) * speed.value;
  last = now;
  for (const canvas of onScreen) draw(canvas, seconds);
  requestAnimationFrame(play);
});
