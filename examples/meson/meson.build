project('warp', 'c')

gpudefs = run_command('gpudefs', 'defines', 'gfx1100', '--lang', 'hip', '--target-only', check: true)
executable('print_warp', '../print_warp.c', c_args: gpudefs.stdout().strip().split('\n'))
