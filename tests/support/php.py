"""PHP packages for tests, installed offline by the real Composer, and the system's real tools."""

import os
import subprocess

from support.tools import missing, need

LARAVEL = "/usr/share/php/Illuminate/autoload.php"
SETTINGS = """<phpunit bootstrap="vendor/autoload.php" {}>
<testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites>
</phpunit>"""


def case(name="A", *bodies):
    """Each body stands on a line of its own: the first on line 4, the next on line 7."""
    tests = "".join(f"function test{n}() {{\n{body}\n}}\n" for n, body in enumerate(bodies))
    return f"<?php\nclass {name}Test extends PHPUnit\\Framework\\TestCase {{\n{tests}}}\n"


def install(folder):
    """Its manifest must switch Packagist off."""
    env = {
        "PATH": os.environ["PATH"],
        "COMPOSER_HOME": str(folder.parent.parent / "composer-home"),
        "COMPOSER_DISABLE_NETWORK": "1",
        "COMPOSER_ALLOW_SUPERUSER": "1",
        "COMPOSER_ROOT_VERSION": "1.0.0",
    }
    argv = [need("composer"), "update", "--quiet", "--no-interaction", "--no-audit"]
    subprocess.run(argv, cwd=folder, env=env, check=True)


def link_phpunit(folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "phpunit").symlink_to(need("phpunit"))


def laravel_app():
    need("php")
    if not os.path.exists(LARAVEL):
        missing("php-laravel-framework")
    return {
        "composer.json": {"name": "shop/app"},
        "checktrail.laravel.json": {
            "schemaVersion": 1,
            "assembly": "shop",
            "environment": "testing",
        },
        "phpunit.xml": '<phpunit><php><env name="PREFIX" value="v1"/></php></phpunit>',
        "vendor/autoload.php": f"<?php require '{LARAVEL}';",
        "bootstrap/app.php": r"""<?php
use Illuminate\Contracts;
use Illuminate\Foundation;
require __DIR__ . '/../app/classes.php';
$app = new Foundation\Application(dirname(__DIR__));
$app->singleton(Contracts\Http\Kernel::class, Web::class);
$app->singleton(Contracts\Console\Kernel::class, Console::class);
$app->singleton(Contracts\Debug\ExceptionHandler::class, Foundation\Exceptions\Handler::class);
return $app;
""",
        "config/app.php": r"""<?php return ['env' => env('APP_ENV'), 'providers' => [
Illuminate\Cache\CacheServiceProvider::class,
Illuminate\Filesystem\FilesystemServiceProvider::class,
Shop::class]];""",
        "app/classes.php": r"""<?php
class Web extends Illuminate\Foundation\Http\Kernel {
    protected $middleware = ['Trim'];
    protected $middlewareGroups = ['web' => ['Session']];
    protected $routeMiddleware = ['auth' => 'Authenticate'];
}
class Console extends Illuminate\Foundation\Console\Kernel {
    protected function schedule($schedule) {
        $schedule->command('orders:prune')->daily();
        $schedule->call(function () {})->hourly();
    }
}
class Orders { function show() {} }
class Shop extends Illuminate\Support\ServiceProvider {
    function boot() {
        $this->app->singleton('Payments', 'Cards');
        $this->app->when('Orders')->needs('$token')->give('not-for-the-report');
        $this->app['events']->listen('Paid', 'SendReceipt@handle');
        $this->app['events']->listen('order.*', function () {});
        $router = $this->app['router'];
        require base_path('routes/web.php');
    }
}
""",
        "routes/web.php": """<?php
$router->get(env('PREFIX') . '/orders/{id}', 'Orders@show')->middleware(['web', 'auth']);
$router->post('ping', function () {})->name('ping');
""",
    }
