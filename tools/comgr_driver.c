// Runs the clang driver inside AMD's comgr library: comgr_driver INPUT_NAME OPTION...
// The input comes from stdin, and the output file goes to stdout.
//
// Of comgr's actions, assembling with no ISA adds the fewest options of its own. It runs
//   clang -I DIR -c -x assembler OPTION... DIR/INPUT_NAME -o DIR/OUTPUT
// so a later -x and -E turn it into any other compile.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef uint64_t Handle;
enum { SOURCE = 1, RELOCATABLE = 7, ASSEMBLE_SOURCE_TO_RELOCATABLE = 8 };

int amd_comgr_create_data(int kind, Handle *data);
int amd_comgr_set_data(Handle data, size_t size, const char *bytes);
int amd_comgr_set_data_name(Handle data, const char *name);
int amd_comgr_get_data(Handle data, size_t *size, char *bytes);
int amd_comgr_create_data_set(Handle *set);
int amd_comgr_data_set_add(Handle set, Handle data);
int amd_comgr_action_data_get_data(Handle set, int kind, size_t index, Handle *data);
int amd_comgr_create_action_info(Handle *info);
int amd_comgr_action_info_set_option_list(Handle info, char **options, size_t count);
int amd_comgr_do_action(int action, Handle info, Handle inputs, Handle outputs);

int main(int argc, char **argv) {
  setenv("AMD_COMGR_CACHE", "0", 1);
  setenv("AMD_COMGR_EMIT_VERBOSE_LOGS", "1", 1);
  setenv("AMD_COMGR_REDIRECT_LOGS", "stderr", 1);

  char *text = NULL;
  size_t size = 0;
  ssize_t length = getdelim(&text, &size, '\0', stdin);

  Handle source, inputs, outputs, info, output;
  amd_comgr_create_data(SOURCE, &source);
  // comgr takes no empty input.
  amd_comgr_set_data(source, length > 0 ? length : 1, length > 0 ? text : "\n");
  amd_comgr_set_data_name(source, argv[1]);
  amd_comgr_create_data_set(&inputs);
  amd_comgr_create_data_set(&outputs);
  amd_comgr_data_set_add(inputs, source);
  amd_comgr_create_action_info(&info);
  amd_comgr_action_info_set_option_list(info, argv + 2, argc - 2);
  if (amd_comgr_do_action(ASSEMBLE_SOURCE_TO_RELOCATABLE, info, inputs, outputs)) return 1;

  if (!amd_comgr_action_data_get_data(outputs, RELOCATABLE, 0, &output) &&
      !amd_comgr_get_data(output, &size, NULL) && size) {
    text = malloc(size);
    amd_comgr_get_data(output, &size, text);
    fwrite(text, 1, size, stdout);
  }
  return 0;
}
