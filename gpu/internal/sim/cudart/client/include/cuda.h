// Many programs include the driver API's header and use none of it.
#pragma once
#define CUDA_VERSION 12090
