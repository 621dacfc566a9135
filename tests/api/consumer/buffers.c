// Lights the air before a wall, from C.
#include <stdio.h>
#include <tyndall/c_api.h>

enum { side = 65 };
static float depth[side][side];
static float light[side][side][3];

int main(void) {
  for (int i = 0; i < side * side; ++i) depth[i / side][i % side] = 10;
  const tyndall_image input = {.data = &depth[0][0], .width = side, .height = side, .channels = 1};
  const tyndall_image output = {.data = &light[0][0][0], .width = side, .height = side, .channels = 3};
  const tyndall_job job = {.pass = TYNDALL_PASS_LIGHT};

  tyndall_scene* scene = tyndall_scene_create();
  tyndall_renderer* renderer = tyndall_renderer_create();
  const int failed = tyndall_scene_set_image(scene, "plate.depth", &input) ||
                     tyndall_scene_set_number(scene, "medium.extinction", 0.1) ||
                     tyndall_scene_resize(scene, "light", 1) || tyndall_scene_set_text(scene, "light[0].type", "sun") ||
                     tyndall_scene_set_text(scene, "light[0].outside", "lit") ||
                     tyndall_render(renderer, scene, &output, &job);
  if (failed) fputs(tyndall_error(), stderr);
  tyndall_renderer_destroy(renderer);
  tyndall_scene_destroy(scene);

  const float middle = light[side / 2][side / 2][0];  // (1 - 1/e) / 4 pi
  printf("%f\n", middle);
  return failed || !(middle > 0.0501F && middle < 0.0505F);
}
