// Lights the air before a wall, from C.
#include <stdio.h>
#include <tyndall/c_api.h>

enum { kSide = 65 };
static float depth[kSide][kSide];
static float light[kSide][kSide][3];

int main(void) {
  for (int i = 0; i < kSide * kSide; ++i) depth[i / kSide][i % kSide] = 10;
  const tyndall_image input = {.data = &depth[0][0], .width = kSide, .height = kSide, .channels = 1};
  const tyndall_image output = {.data = &light[0][0][0], .width = kSide, .height = kSide, .channels = 3};
  const tyndall_job job = {.pass = TYNDALL_PASS_LIGHT};

  tyndall_scene* scene = tyndall_scene_create();
  tyndall_renderer* renderer = tyndall_renderer_create();
  const int failed = tyndall_scene_set_image(scene, "plate.depth", &input) ||
                     tyndall_scene_set_number(scene, "medium.extinction", 0.1) ||
                     tyndall_scene_resize(scene, "light", 1) || tyndall_scene_set_text(scene, "light[0].type", "sun") ||
                     tyndall_scene_set_text(scene, "light[0].outside", "lit") ||
                     tyndall_render(renderer, scene, &output, &job);
  if (failed) fprintf(stderr, "%s\n", tyndall_error());
  tyndall_renderer_destroy(renderer);
  tyndall_scene_destroy(scene);

  const float middle = light[kSide / 2][kSide / 2][0];  // (1 - 1/e) / 4 pi
  printf("%f\n", middle);
  return failed || !(middle > 0.0501F && middle < 0.0505F);
}
